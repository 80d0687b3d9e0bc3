/** Turns what a hosted agent reports during a prompt into the turn's live view, messages and captures. */

import type * as acp from "@agentclientprotocol/sdk/unstable";
import type { AgentProcess, SessionListener } from "../../acp/agent-process.ts";
import { isSignOfWork } from "../../acp/session.ts";
import { toolItem } from "../../agent/tool-call.ts";
import { Queue } from "../../base/queue.ts";
import type { Approval } from "../../protocol/caller.ts";
import type { AnswerBody, ToolBody, ToolStatus } from "../../protocol/conversation.ts";
import { isRecord } from "../../protocol/json.ts";
import { limitExceeded, limits } from "../../protocol/limits.ts";
import type { Usage } from "../../protocol/records.ts";
import type { ManagedTurn } from "../../turns/managed-turn.ts";
import type { Measures } from "../../turns/turn.ts";
import { newId } from "../../workspace/records.ts";
import { HostedCall } from "./hosted-call.ts";
import type { LeftOutFiles } from "./left-out-files.ts";

const SILENT_SECONDS = 600;
/** How many times as long a running tool may be silent. */
const TOOL_PATIENCE = 6;
const PLAN_MARKS = { pending: "[ ]", in_progress: "[~]", completed: "[x]" };

export class HostedRecorder implements SessionListener {
  /** Some agents give their provider's error as an answer. Codex tells it by its status, and Copilot by a prefix. */
  reportedError: string | undefined;
  #endsInError = false;
  /** Updates are recorded in the order in which they came, and the agent does not wait for that. */
  readonly #updates = new Queue();
  readonly #questions = new Queue();
  /** The calls that have begun and not ended, by the agent's ids. */
  readonly #running = new Map<string, HostedCall>();
  readonly #ended = new Set<string>();
  readonly #over = new AbortController();
  #asking = 0;
  #reached: Promise<void> | undefined;
  #plan: ToolBody | undefined;
  #failure: { error: unknown } | undefined;

  constructor(
    private readonly turn: ManagedTurn,
    private readonly agent: AgentProcess,
    private readonly leftOut: LeftOutFiles,
    private readonly options: {
      approvesAll: boolean;
      /** Called once, before anything is recorded, when the agent is known to have the prompt. */
      onReached: () => Promise<void>;
    },
  ) {}

  /** For how many seconds the agent may say nothing. */
  patience(): number {
    const seconds =
      Number(this.turn.context.client.access.env.FORKPOINT_AGENT_IDLE_SECONDS) || SILENT_SECONDS;
    return this.#asking > 0 ? Infinity : seconds * (this.#running.size > 0 ? TOOL_PATIENCE : 1);
  }

  update(update: acp.SessionUpdate): void {
    this.#updates
      .run(() => (this.#failure ? undefined : this.#apply(update)))
      .catch((error: unknown) => {
        // An agent must not work on while its work cannot be captured.
        this.#failure ??= { error };
        this.agent.fail("was stopped");
      });
  }

  async permission({
    toolCall,
    options,
  }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const offered = (kind: acp.PermissionOptionKind): acp.PermissionOption | undefined =>
      options.find((option) => option.kind === kind);
    this.#asking++;
    const answer = await this.#questions
      .run(() => this.#ask(toolCall, offered("allow_always")?.name))
      .catch(() => "cancelled" as const)
      .finally(() => this.#asking--);
    const kinds = { allow: "allow_once", always: "allow_always", deny: "reject_once" } as const;
    const chosen = answer === "cancelled" ? undefined : offered(kinds[answer]);
    return chosen ? { outcome: "selected", optionId: chosen.optionId } : { outcome: "cancelled" };
  }

  /** Records what is still open. */
  async finish(answered: acp.PromptResponse | undefined): Promise<void> {
    const response = this.turn.context.signal.aborted ? undefined : answered;
    this.#over.abort();
    await this.#questions.run(() => undefined);
    await this.#updates.run(async () => {
      if (this.#failure) throw this.#failure.error;
      if (answered) await this.#reach();
      for (const call of this.#running.values())
        await this.#endCall(call, this.turn.context.signal.aborted ? "cancelled" : "interrupted");
      if (this.#plan) await this.turn.record({ kind: "tool", body: this.#plan });
      if (this.#endsInError)
        this.reportedError = this.turn.view?.live?.text.trim().split("\n\n").at(-1) || "it reported an error";
      const isCut = response?.stopReason === "max_tokens" || response?.stopReason === "max_turn_requests";
      await this.#endAnswer(
        response ? (isCut ? "length" : undefined) : "interrupted",
        response && { usage: usageIn(response) },
      );
    });
  }

  #reach(): Promise<void> {
    return (this.#reached ??= this.options.onReached());
  }

  async #apply(update: acp.SessionUpdate): Promise<void> {
    if (isSignOfWork(update)) await this.#reach();
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
      case "agent_thought_chunk": {
        const type = update.sessionUpdate === "agent_message_chunk" ? "text" : "reasoning";
        if (update.content.type !== "text") return;
        this.turn.emit({ type, delta: update.content.text });
        if (this.agent.program.name === "copilot")
          this.#endsInError = /^Error: .{10}/.test(update.content.text);
        if ((this.turn.view?.live?.[type].length ?? 0) > limits.answer)
          throw limitExceeded("The length of the answer", limits.answer, "Ask for less at a time.");
        return;
      }
      case "tool_call":
      case "tool_call_update": {
        if (update.sessionUpdate === "tool_call_update" && this.#ended.has(update.toolCallId)) return;
        const call = await this.#showCall(update);
        if (update.status === "completed") await this.#endCall(call, "ok");
        if (update.status === "failed") await this.#endCall(call, call.wasDenied ? "refused" : "failed");
        return;
      }
      case "session_info_update": {
        const status = isRecord(update._meta?.codex) ? update._meta.codex.threadStatus : undefined;
        if (isRecord(status)) this.#endsInError = status.type === "systemError";
        return;
      }
      case "plan": {
        const output = update.entries
          .map(({ status, content }) => `${PLAN_MARKS[status]} ${content}`)
          .join("\n");
        const call = this.#plan?.call ?? { id: newId(), name: "plan", arguments: "{}" };
        this.#plan = { call, action: "plan", status: "ok", output };
        return this.turn.emit({ type: "item", item: toolItem(call, this.#plan) });
      }
      default:
    }
  }

  async #showCall(update: acp.ToolCallUpdate): Promise<HostedCall> {
    let call = this.#running.get(update.toolCallId);
    if (!call) {
      await this.#reach();
      this.#ended.delete(update.toolCallId);
      await this.#endAnswer();
      call = new HostedCall(update.toolCallId, this.turn, this.agent.enclosed.seenAt);
      this.#running.set(update.toolCallId, call);
    }
    call.apply(update);
    if (call.mayWrite) for (const path of call.named()) this.turn.named?.add(path);
    const body = call.body("ok");
    this.turn.emit({ type: "item", item: { ...toolItem(body.call, body), status: "running" } });
    return call;
  }

  async #endCall(call: HostedCall, status: ToolStatus): Promise<void> {
    const { turn } = this;
    this.#running.delete(call.agentsId);
    this.#ended.add(call.agentsId);
    const body = call.body(status);
    await turn.recordCall(await this.leftOut.removeFrom(body, call.named()), {}, call.mayWrite);
    // Those who watch see all of it, also what is not stored.
    turn.emit({ type: "item", item: toolItem(body.call, body) });
    if (call.mayWrite && turn.sandbox === "workspace") await turn.files.capturePending();
  }

  /** Logs the text that has streamed in since the last call. The turn's last answer is logged even if it is empty. */
  async #endAnswer(cut?: AnswerBody["cut"], measures?: Measures): Promise<void> {
    const { text = "", reasoning = "" } = this.turn.view?.live ?? {};
    if (!measures && (text + reasoning).trim() === "") return;
    await this.turn.record(
      { kind: "answer", body: { text, calls: [], reasoning: reasoning || undefined, cut } },
      measures,
    );
  }

  async #ask(update: acp.ToolCallUpdate, always: string | undefined): Promise<Approval> {
    this.#over.signal.throwIfAborted();
    const call = await this.#updates.run(() => this.#showCall(update));
    if (this.options.approvesAll) return "allow";
    const question = {
      call: call.id,
      title: `Allow ${this.agent.title} to do this?`,
      subject: call.describe(),
      rules: [],
      always,
    };
    const answer =
      (await this.turn.ask(question, {
        isStillWriting: this.#running.size > this.#asking,
        signal: this.#over.signal,
      })) ?? "deny";
    call.wasDenied = answer === "deny";
    return answer;
  }
}

/** ACP counts cached tokens apart from the others. */
function usageIn({ usage }: acp.PromptResponse): Usage | undefined {
  if (!usage) return undefined;
  const [input = 0, read = 0, written = 0, output = 0] = [
    usage.inputTokens,
    usage.cachedReadTokens,
    usage.cachedWriteTokens,
    usage.outputTokens,
  ].map((tokens) => Number(tokens) || 0);
  return {
    input: input + read + written,
    cached: typeof usage.cachedReadTokens === "number" ? read : null,
    output,
  };
}
