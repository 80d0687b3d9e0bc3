/** A hosted agent as the runner of a turn: start it, give it the thread's memory, send the prompt, record what it does. */

import { isDeepStrictEqual } from "node:util";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { needsOf } from "../../acp/agent-files.ts";
import type { IdleAgent } from "../../acp/idle-agents.ts";
import { Session } from "../../acp/session.ts";
import { filesNotice, notesNotice, unreadNotes } from "../../agent/notices.ts";
import { timelineOf } from "../../history/lineage.ts";
import { Failure } from "../../protocol/errors.ts";
import type { AgentOption, Memory } from "../../protocol/hosted-agents.ts";
import { agentTitle } from "../../protocol/hosted-agents.ts";
import type { RunOptions } from "../../protocol/operations/turns.ts";
import type { Author, SessionRecord } from "../../protocol/records.ts";
import type { Runner } from "../../turns/managed-turn.ts";
import { ManagedTurn } from "../../turns/managed-turn.ts";
import { notesForAgent } from "../notes/describe.ts";
import { optionsAfter, rememberOptions } from "./hosted-options.ts";
import { HostedRecorder } from "./hosted-recorder.ts";
import { hostedProgram, SessionOpener } from "./hosted-session.ts";
import { offerTools, withTools } from "./hosted-tools.ts";
import { placedNotes, untoldChanges } from "./news.ts";

const SILENT_SECONDS = 600;
/** More wait for later prompts, and can be looked up through the MCP tools. */
const NOTES_WITH_A_PROMPT = 30;
const RETRY =
  "<retry>The last attempt at this request was cut short. Check what is done already, and go on.</retry>";

export class HostedRunner implements Runner {
  readonly author: Author;
  /** Set once the turn has begun, where its result is to say so. */
  memory: Memory | undefined;

  constructor(
    readonly hosted: string,
    private readonly request: RunOptions,
  ) {
    this.author = { type: "agent", name: agentTitle(hosted) };
  }

  async run(turn: ManagedTurn): Promise<void> {
    const { workspace, context, files } = turn;
    const inFolder = turn.sandbox === "workspace";
    const found = hostedProgram(context, this.hosted);
    const tools = await offerTools(workspace, inFolder);
    try {
      const { program, mcpServers } = withTools(found, tools.server);
      const enclosed = await files.sandbox.enclose(needsOf(program));
      await this.#runWith(turn, new SessionOpener(context, program, enclosed, { mcpServers, inFolder }));
    } finally {
      tools.close();
    }
  }

  async #runWith(turn: ManagedTurn, opener: SessionOpener): Promise<void> {
    const { workspace, thread, context } = turn;
    const events = timelineOf(workspace.history, thread).filter((event) => event.turn !== turn.id);
    let open: IdleAgent["open"];
    try {
      const opened = await opener.open(thread, events);
      const { session, briefing } = opened;
      const defaults = opened.isNew ? valuesOf(session) : {};
      await this.#setOptions(
        turn,
        session,
        opened.wasOpen ? {} : optionsAfter(workspace.history, events, this.hosted),
      );
      const prompt = await promptFor(turn, session, briefing?.text);
      const record = (): SessionRecord => ({
        ...opened.record,
        time: Date.now(),
        turn: turn.id,
        options: valuesOf(session),
      });
      const [before] = await workspace.record(() => [record()]);
      if (briefing) await turn.record({ kind: "notice", body: { topic: "memory", text: briefing.notice } });
      if (briefing ?? (thread.parent !== null && thread.turns === 1))
        this.memory = briefing ? "briefing" : "session";
      open = { session, thread: thread.id, turn: turn.id };
      try {
        await turn.step(() => this.#prompt(turn, session, prompt));
      } finally {
        // An agent can change its own mode, as when a plan is accepted.
        if (!isDeepStrictEqual(before.options, valuesOf(session))) await workspace.record(() => [record()]);
        await rememberOptions(workspace, session, defaults);
      }
    } catch (error) {
      // A new process reads its sign-in and its settings again, which is what a retry needs.
      if (!context.signal.aborted) open = undefined;
      throw error;
    } finally {
      await opener.release(open);
    }
  }

  async #prompt(turn: ManagedTurn, session: Session, prompt: acp.ContentBlock[]): Promise<void> {
    const { signal, client } = turn.context;
    const recorder = new HostedRecorder(turn, session.agent, this.request.approve ?? false);
    const seconds = Number(client.access.env.FORKPOINT_AGENT_IDLE_SECONDS) || SILENT_SECONDS;
    let response: acp.PromptResponse | undefined;
    try {
      response = await session.prompt(
        prompt,
        recorder,
        { seconds, isExpected: () => recorder.isWaiting },
        signal,
      );
    } finally {
      await recorder.finish(signal.aborted ? undefined : response);
    }
    signal.throwIfAborted();
    if (response?.stopReason === "refusal")
      throw new Failure(
        "agent_failed",
        `${session.agent.title} refused to go on.`,
        "Edit the prompt, and send it again.",
      );
  }

  /** What the thread had is kept where the agent still offers it. What is asked for now has to be offered. */
  async #setOptions(turn: ManagedTurn, session: Session, inherited: Record<string, string>): Promise<void> {
    const { thread, context } = turn;
    const optionFor = (key: string): AgentOption | undefined =>
      session.options.find(({ id }) => id === key) ??
      session.options.find(({ category }) => category === key);
    const model = this.request.model ?? (thread.turns === 1 ? thread.settings.model : undefined);
    const asked = { ...(model !== undefined && { model }), ...this.request.options };
    for (const [key, value] of Object.entries({ ...inherited, ...asked })) {
      const option = optionFor(key);
      if (option?.value === value) continue;
      if (option?.choices.some((choice) => choice.value === value))
        await session.setOption(option.id, value, context.signal);
      else if (key in asked) throw notOffered(session, key, value, option);
    }
    const { value, choices } = optionFor("model") ?? {};
    const name = choices?.find((choice) => choice.value === value)?.name ?? value;
    turn.author = { type: "agent", name: session.agent.title, model: value === "default" ? undefined : name };
  }
}

function notOffered(
  { agent, options }: Session,
  key: string,
  value: string,
  option: AgentOption | undefined,
): Failure {
  const offered = option?.choices.map((choice) => choice.value) ?? options.map(({ id }) => id);
  return new Failure(
    "invalid_argument",
    `${agent.title} has no ${option ? `${key} "${value}"` : `option "${key}"`}.`,
    offered.length > 0 ? `It has ${offered.join(", ")}.` : "Leave it out.",
  );
}

function valuesOf({ options }: Session): Record<string, string> {
  return Object.fromEntries(options.map(({ id, value }) => [id, value]));
}

/** The person's words come first: an agent looks for a slash command there, and a cut looks for the turn. */
async function promptFor(
  turn: ManagedTurn,
  { agent }: Session,
  briefing: string | undefined,
): Promise<acp.ContentBlock[]> {
  const prompts = turn.messages.filter((message) => message.kind === "prompt");
  const isRepeated =
    prompts.at(-1)?.body.retry && turn.workspace.history.sessions.ofTurn(prompts.at(-2)?.turn ?? "");
  const {
    text = "",
    attachments = [],
    images = [],
  } = prompts.findLast(({ body }) => !body.retry)?.body ?? {};
  if (images.length > 0 && !agent.about.agentCapabilities?.promptCapabilities?.image)
    throw new Failure("invalid_argument", `${agent.title} takes no images.`, "Send the prompt without them.");
  // Whatever follows a slash command would be taken for its arguments, so news waits for the next prompt.
  const news =
    /^\/[\w:-]+(\s|$)/.test(text) && !briefing ? [] : await recordNews(turn, briefing !== undefined);
  const texts = [text, ...attachments.map((each) => each.text), isRepeated && RETRY, briefing, ...news];
  const blocks: acp.ContentBlock[] = texts.flatMap((each) => (each ? { type: "text", text: each } : []));
  for (const { id, type } of images)
    blocks.push({
      type: "image",
      mimeType: type,
      data: (await turn.workspace.objects.readBlob(id)).toString("base64"),
    });
  return blocks;
}

async function recordNews(turn: ManagedTurn, isFresh: boolean): Promise<string[]> {
  const { workspace, thread } = turn;
  const { sessions } = workspace.history;
  // What went with a prompt that reached no session was never read.
  const read = isFresh ? [] : turn.messages.filter((message) => sessions.ofTurn(message.turn));
  const notes = unreadNotes(notesForAgent(workspace, await placedNotes(turn)), read)
    .toSorted((a, b) => Number(b.kind === "constraint") - Number(a.kind === "constraint"))
    .slice(0, NOTES_WITH_A_PROMPT);
  const notices = [notesNotice(notes, []), filesNotice(untoldChanges(workspace, thread))].filter(
    (body) => body !== undefined,
  );
  for (const body of notices) await turn.record({ kind: "notice", body });
  return notices.map(({ text }) => text);
}
