import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import { outsideAgentOf, planMemory } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import { isAgentName } from "../../protocol/agents.ts";
import { Failure, messageOf, toErrorValue } from "../../protocol/errors.ts";
import { findProgram } from "../../protocol/find-agent.ts";
import { agentTitle, knownAgent, OWN_AGENT } from "../../protocol/hosted-agents.ts";
import type { Resumed } from "../../protocol/operations/turns.ts";
import { oneLine } from "../../protocol/phrases.ts";
import type { EventRecord, SessionRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import { forkRequired } from "../../turns/run-turn.ts";
import type { Context } from "../../workspace/context.ts";
import { agentSearch } from "../../workspace/context.ts";
import { arrival, isAtTipOf, isVisiting } from "../../workspace/position.ts";
import { briefedNotice, conversationBriefing } from "../agents/briefing.ts";
import { isConnected } from "../agents/connect.ts";
import { goto } from "../navigation/goto.ts";
import { SessionOpener } from "./hosted-session.ts";

/** Hands a thread over to its outside agent's own interface in a terminal. */

/** The shortest limit on a command line is that of Windows' shell, 8,191 characters. */
const ARGUMENT_CHARACTERS = 6000;

/** On Windows an agent's program is a batch file, whose shell would act on these. */
const NOT_FOR_AN_ARGUMENT = process.platform === "win32" ? /[\s"%^&|<>!]+/g : /[\s\0]+/g;

export async function resume(context: Context, { thread: name, git }: Parsed<"resume">): Promise<Resumed> {
  const { workspace } = context;
  const { history } = workspace;
  const thread = findThread(history, name);
  const agent = outsideAgentOf(history, thread)?.name ?? OWN_AGENT;
  const terminal = knownAgent(agent)?.terminal;
  if (!terminal) {
    throw new Failure(
      "invalid_argument",
      `"${thread.name}" is with ${agentTitle(agent)}, which has no terminal interface that Forkpoint knows.`,
      "Fork it to one that has: `forkpoint fork --agent claude`.",
    );
  }
  workspace.turns.requireFolderFree();
  workspace.turns.requireThreadFree(thread);
  if (name === undefined && isVisiting(workspace)) throw forkRequired(thread);
  const arrived = isAtTipOf(workspace, thread)
    ? arrival(workspace)
    : await goto(context, { target: thread.id, git });
  // Codex lets only one process at a time have a session, and keeps it until that ends.
  await workspace.idleAgents.close();

  const events = timelineOf(history, thread);
  const { record, reason } = await sessionFor(context, thread, events, agent);
  await workspace.record(() => [{ type: "session", thread: thread.id, time: Date.now(), agent, ...record }]);
  const hasHooks = isAgentName(agent) && isConnected(context, agent);
  const args = record.session === undefined ? [] : [...terminal.resume, record.session];
  // Hooks bring a briefing with the first prompt. Without them it has to be that prompt.
  if (reason && !hasHooks) {
    const briefing = await conversationBriefing(workspace, events, ARGUMENT_CHARACTERS);
    args.push(
      ...terminal.prompt,
      `Read this, and wait for my request. ${briefing.replaceAll(NOT_FOR_AN_ARGUMENT, " ")}`,
    );
  }
  const notices = [reason && briefedNotice(agent, reason), !hasHooks && notRecordedNotice(agent)];
  const notice = notices.filter(Boolean).join(" ") || undefined;
  return {
    ...arrived,
    program: findProgram(terminal.program, agentSearch(context)),
    notice,
    agent,
    command: [terminal.program, ...args],
    memory: reason ? "briefing" : "session",
  };
}

/** The session for the terminal to open, or why a new one has to be briefed. */
async function sessionFor(
  context: Context,
  thread: Thread,
  events: EventRecord[],
  agent: string,
): Promise<{ record: Pick<SessionRecord, "session" | "cut">; reason?: string }> {
  const plan = planMemory(context.workspace.history, thread, events, agent);
  if (plan.type === "resume") return { record: { session: plan.session.id } };
  if (plan.type !== "cut") return { record: {}, reason: plan.type === "brief" ? plan.reason : undefined };
  let opener: SessionOpener | undefined;
  try {
    opener = SessionOpener.inFolder(context, agent);
    const session = await opener.copy(plan.session, plan.turns);
    return { record: { session, cut: { from: plan.session.id, turns: plan.turns } } };
  } catch (error) {
    context.signal.throwIfAborted();
    const { code, message, hint } = toErrorValue(error);
    const cause = code === "agent_missing" ? `${message} ${hint}` : oneLine(messageOf(error), 200);
    return { record: {}, reason: `its session could not be cut (${cause})` };
  } finally {
    await opener?.release();
  }
}

function notRecordedNotice(agent: string): string {
  const remedy = isAgentName(agent)
    ? `until you run \`forkpoint connect ${agent}\``
    : "since it has no hooks";
  return `Its turns in the terminal are not recorded, ${remedy}. Their changes are captured as yours.`;
}
