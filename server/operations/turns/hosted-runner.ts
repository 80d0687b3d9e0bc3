/** A hosted agent as the runner of a turn: start it, give it the thread's memory, send the prompt, record what it does. */

import { isDeepStrictEqual } from "node:util";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import { needsOf } from "../../acp/agent-files.ts";
import type { IdleAgent } from "../../acp/idle-agents.ts";
import type { Session } from "../../acp/session.ts";
import { notesNotice, unreadNotes } from "../../agent/notices.ts";
import { timelineOf } from "../../history/lineage.ts";
import type { NoticeBody } from "../../protocol/conversation.ts";
import { Failure } from "../../protocol/errors.ts";
import type { AgentOption, Memory } from "../../protocol/hosted-agents.ts";
import { agentTitle, findOption } from "../../protocol/hosted-agents.ts";
import type { RunOptions } from "../../protocol/operations/turns.ts";
import type { Author, SessionRecord } from "../../protocol/records.ts";
import type { ManagedTurn, Runner } from "../../turns/managed-turn.ts";
import { notesForAgent } from "../notes/describe.ts";
import { optionsOn, rememberOptions } from "./hosted-options.ts";
import { HostedRecorder } from "./hosted-recorder.ts";
import type { OpenedSession } from "./hosted-session.ts";
import { hostedProgram, SessionOpener } from "./hosted-session.ts";
import { offerTools, withTools } from "./hosted-tools.ts";
import { LeftOutFiles } from "./left-out-files.ts";
import { changesNotice, placedNotes } from "./news.ts";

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
    const { workspace, thread } = turn;
    const events = timelineOf(workspace.history, thread).filter((event) => event.turn !== turn.id);
    const isFirst = !events.some(
      (event) => event.thread === thread.id && workspace.history.sessions.ofTurn(event.turn ?? ""),
    );
    // After a failure or a stop the process ends: a retry has to read the sign-in again, and a command must not run on.
    let open: IdleAgent["open"];
    try {
      const opened = await opener.open(thread, events);
      const { session, briefing } = opened;
      const defaults = opened.isNew ? valuesOf(session) : {};
      const inherited = opened.wasOpen ? {} : optionsOn(workspace.history, thread, events, this.hosted);
      await this.#setOptions(turn, session, inherited, isFirst);
      await rememberOptions(workspace, session, defaults);
      if (briefing) await turn.record({ kind: "notice", body: { topic: "memory", text: briefing.notice } });
      if (briefing ?? (thread.parent !== null && isFirst)) this.memory = briefing ? "briefing" : "session";
      await turn.step(() => this.#prompt(turn, opened));
      await rememberOptions(workspace, session, defaults);
      open = { session, thread: thread.id, turn: turn.id };
    } finally {
      await opener.release(open);
    }
  }

  /** A prompt that never reaches the agent leaves no session and no notice in history, so the next one brings all again. */
  async #prompt(turn: ManagedTurn, { session, record, briefing }: OpenedSession): Promise<void> {
    const { workspace, context } = turn;
    const { signal } = context;
    const { blocks, notices } = await promptFor(turn, session, briefing?.text);
    let logged: SessionRecord | undefined;
    const chosenMode = modeAmong(session, this.request.options ?? {});
    const logSession = async (): Promise<void> => {
      [logged] = await workspace.record(() => [
        {
          ...record,
          time: Date.now(),
          turn: turn.id,
          options: valuesOf(session),
          chosenMode: logged ? undefined : chosenMode,
        },
      ]);
    };
    const leftOut = new LeftOutFiles(turn);
    await leftOut.survey();
    const recorder = new HostedRecorder(turn, session.agent, leftOut, {
      approvesAll: this.request.approve ?? false,
      async onReached() {
        await logSession();
        for (const body of notices) await turn.record({ kind: "notice", body });
      },
    });
    let response: acp.PromptResponse | undefined;
    try {
      response = await session.prompt(blocks, recorder, () => recorder.patience(), signal);
    } finally {
      await recorder.finish(response);
      // An agent can change its own mode, as when a plan is accepted.
      if (logged && !isDeepStrictEqual(logged.options, valuesOf(session))) await logSession();
    }
    signal.throwIfAborted();
    if (recorder.reportedError !== undefined)
      throw new Failure(
        "agent_failed",
        `${session.agent.title} failed: ${recorder.reportedError}`,
        "Retry, once that is mended.",
      );
    if (response?.stopReason === "refusal")
      throw new Failure(
        "agent_failed",
        `${session.agent.title} refused to go on.`,
        "Edit the prompt, and send it again.",
      );
  }

  /** What the thread had is kept where the agent still offers it. What is asked for now has to be offered. */
  async #setOptions(
    turn: ManagedTurn,
    session: Session,
    inherited: Record<string, string>,
    isFirst: boolean,
  ): Promise<void> {
    const { thread, context } = turn;
    const model = this.request.model ?? (isFirst ? thread.settings.model : undefined);
    const asked = { ...(model !== undefined && { model }), ...this.request.options };
    for (const [key, value] of Object.entries({ ...inherited, ...asked })) {
      const option = findOption(session.options, key);
      if (option?.value === value) continue;
      if (option?.choices.some((choice) => choice.value === value))
        await session.setOption(option.id, value, context.signal);
      else if (key in asked) throw notOffered(session, key, value, option);
    }
    const { value } = findOption(session.options, "model") ?? {};
    turn.author = {
      type: "agent",
      name: session.agent.title,
      model: value === "default" ? undefined : value,
    };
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

function modeAmong({ options }: Session, asked: Record<string, string>): Record<string, string> | undefined {
  const mode = findOption(options, "mode");
  const isAsked = Object.keys(asked).some((key) => findOption(options, key) === mode);
  return mode && isAsked ? { [mode.id]: mode.value } : undefined;
}

function valuesOf({ options }: Session): Record<string, string> {
  return Object.fromEntries(options.map(({ id, value }) => [id, value]));
}

/** The person's words come first: an agent looks for a slash command there, and a cut looks for the turn. */
async function promptFor(
  turn: ManagedTurn,
  { agent }: Session,
  briefing: string | undefined,
): Promise<{ blocks: acp.ContentBlock[]; notices: NoticeBody[] }> {
  const prompts = [...(await turn.earlierMessages()), ...turn.messages].filter(
    (message) => message.kind === "prompt",
  );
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
  const notices =
    /^\/[\w:-]+(\s|$)/.test(text) && !briefing ? [] : await newsFor(turn, briefing !== undefined);
  const texts = [
    text,
    ...attachments.map((each) => each.text),
    isRepeated && RETRY,
    briefing,
    ...notices.map((each) => each.text),
  ];
  const blocks: acp.ContentBlock[] = texts.flatMap((each) => (each ? { type: "text", text: each } : []));
  for (const { id, type } of images)
    blocks.push({
      type: "image",
      mimeType: type,
      data: (await turn.workspace.objects.readBlob(id)).toString("base64"),
    });
  return { blocks, notices };
}

async function newsFor(turn: ManagedTurn, isFresh: boolean): Promise<NoticeBody[]> {
  const { workspace, thread } = turn;
  const notes = unreadNotes(notesForAgent(workspace, await placedNotes(turn)), isFresh ? [] : turn.messages)
    .toSorted((a, b) => Number(b.kind === "constraint") - Number(a.kind === "constraint"))
    .slice(0, NOTES_WITH_A_PROMPT);
  return [notesNotice(notes, []), await changesNotice(workspace, thread)].filter(
    (body) => body !== undefined,
  );
}
