/** The session that an agent's process has open. */

import type * as acp from "@agentclientprotocol/sdk/unstable";
import type { AgentOption, AgentOptions } from "../protocol/hosted-agents.ts";
import { count } from "../protocol/phrases.ts";
import type { SessionListener } from "./agent-process.ts";
import { AgentProcess } from "./agent-process.ts";

export interface SessionPlace {
  cwd: string;
  mcpServers: acp.McpServer[];
}

/** What opening a session answers. Gemini CLI lists its models in a form from before options. */
type Opened = Pick<acp.NewSessionResponse, "modes" | "configOptions"> & {
  sessionId?: string;
  models?: { currentModelId: string; availableModels: { modelId: string; name: string }[] } | null;
};

/** How long an agent has to wind up a turn that was stopped. */
const CANCEL_MS = 3000;
const WATCH_MS = 250;

/** Other updates can come at any time. */
export function isSignOfWork({ sessionUpdate }: acp.SessionUpdate): boolean {
  return ["agent_message_chunk", "agent_thought_chunk", "tool_call", "plan"].includes(sessionUpdate);
}

export class Session {
  id = "";
  commands: AgentOptions["commands"] = [];
  #hasBeenPrompted = false;
  #state: Opened = {};
  #turn: SessionListener | undefined;

  private constructor(readonly agent: AgentProcess) {
    agent.listener = {
      update: (update, id) => (this.id === "" || id === this.id) && this.#update(update),
      permission: async (request) => (await this.#turn?.permission?.(request)) ?? { outcome: "cancelled" },
    };
  }

  static create(agent: AgentProcess, place: SessionPlace, signal: AbortSignal): Promise<Session> {
    return new Session(agent).#open("session/new", place, signal);
  }

  static resume(
    agent: AgentProcess,
    sessionId: string,
    place: SessionPlace,
    signal: AbortSignal,
  ): Promise<Session> {
    // Loading replays the whole conversation, which history already has.
    const method = agent.can("resume") ? "session/resume" : "session/load";
    return new Session(agent).#open(method, { ...place, sessionId }, signal);
  }

  /** A copy of a session, up to a cursor or whole. */
  static fork(agent: AgentProcess, request: acp.ForkSessionRequest, signal: AbortSignal): Promise<Session> {
    return new Session(agent).#open("session/fork", request, signal);
  }

  get options(): AgentOption[] {
    const { configOptions, modes, models } = this.#state;
    const options: AgentOption[] = (configOptions ?? []).flatMap((option) => {
      if (option.type !== "select") return [];
      const choices = option.options.flatMap((each) => ("group" in each ? each.options : [each]));
      const { id, name, category, currentValue: value } = option;
      return { id, name, category: category ?? undefined, value, choices: choices.map(choiceOf) };
    });
    const lacks = (category: string): boolean => !options.some((option) => option.category === category);
    if (models && lacks("model")) {
      const choices = models.availableModels.map((each) => choiceOf({ ...each, value: each.modelId }));
      options.push({ id: "model", name: "Model", category: "model", value: models.currentModelId, choices });
    }
    if (modes && lacks("mode")) {
      const choices = modes.availableModes.map((each) => choiceOf({ ...each, value: each.id }));
      options.push({ id: "mode", name: "Mode", category: "mode", value: modes.currentModeId, choices });
    }
    return options;
  }

  async setOption(id: string, value: string, signal: AbortSignal): Promise<void> {
    const { agent, id: sessionId } = this;
    const { configOptions, modes, models } = this.#state;
    if (configOptions?.some((option) => option.id === id)) {
      const params = { sessionId, configId: id, value };
      const answer = await agent.request<Opened | null>("session/set_config_option", params, signal);
      this.#state.configOptions = answer?.configOptions ?? configOptions;
    } else if (id === "mode" && modes) {
      await agent.request("session/set_mode", { sessionId, modeId: value }, signal);
      modes.currentModeId = value;
    } else if (models) {
      await agent.request("session/set_model", { sessionId, modelId: value }, signal);
      models.currentModelId = value;
    }
  }

  /**
   * Resolves once the agent has stopped working, also after a cancel.
   * @param patience For how many seconds it may say nothing, given what it is doing now.
   */
  async prompt(
    prompt: acp.ContentBlock[],
    listener: SessionListener,
    patience: () => number,
    signal: AbortSignal,
  ): Promise<acp.PromptResponse> {
    const { agent, id: sessionId } = this;
    signal.throwIfAborted();
    let deadline: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      agent.cancel(sessionId);
      deadline = setTimeout(() => agent.fail("did not stop"), CANCEL_MS);
    };
    agent.lastHeard = Date.now();
    const watch = setInterval(() => {
      const seconds = patience();
      if (seconds === Infinity) agent.lastHeard = Date.now();
      if (Date.now() - agent.lastHeard > seconds * 1000)
        agent.fail(`said nothing for ${count(seconds, "second")}, and was ended`);
    }, WATCH_MS);
    signal.addEventListener("abort", cancel);
    this.#turn = listener;
    this.#hasBeenPrompted = true;
    try {
      return await agent.requestWithoutLimit("session/prompt", { sessionId, prompt });
    } finally {
      this.#turn = undefined;
      signal.removeEventListener("abort", cancel);
      clearTimeout(deadline);
      clearInterval(watch);
      if (!agent.isAlive) await agent.end();
    }
  }

  /** Ends whatever the session still runs. An agent that cannot close one is ended itself. */
  async close(): Promise<void> {
    const { agent, id: sessionId } = this;
    agent.listener = undefined;
    if (!agent.can("close")) return agent.end();
    await agent
      .request("session/close", { sessionId }, AbortSignal.timeout(CANCEL_MS))
      .catch(() => agent.end());
  }

  async #open(method: string, params: object & { sessionId?: string }, signal: AbortSignal): Promise<this> {
    this.#state = (await this.agent.request<Opened | null>(method, params, signal)) ?? {};
    const id = this.#state.sessionId ?? (method === "session/fork" ? undefined : params.sessionId);
    if (typeof id !== "string" || id === "") throw this.agent.fail(`answered ${method} without a session`);
    this.id = id;
    return this;
  }

  #update(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === "available_commands_update")
      this.commands = update.availableCommands.map(({ name, description }) => ({ name, description }));
    else if (update.sessionUpdate === "config_option_update")
      this.#state.configOptions = update.configOptions;
    else if (update.sessionUpdate === "current_mode_update") this.#setMode(update.currentModeId);
    else if (this.#turn) this.#turn.update(update, this.id);
    // An agent that takes up work by itself, between turns, would work unrecorded.
    else if (this.#hasBeenPrompted && isSignOfWork(update)) this.agent.cancel(this.id);
  }

  #setMode(mode: string): void {
    const { modes, configOptions } = this.#state;
    if (modes) modes.currentModeId = mode;
    for (const option of configOptions ?? [])
      if (option.type === "select" && option.category === "mode") option.currentValue = mode;
  }
}

function choiceOf(choice: {
  value: string;
  name: string;
  description?: string | null;
}): AgentOption["choices"][number] {
  return { value: choice.value, name: choice.name, description: choice.description ?? undefined };
}
