import { setTimeout as sleep } from "node:timers/promises";
import type { Low } from "lowdb";
import { Session } from "../../acp/session.ts";
import type { History } from "../../history/history.ts";
import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import { outsideAgentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import type { AgentOption, AgentOptions } from "../../protocol/hosted-agents.ts";
import { OWN_AGENT } from "../../protocol/hosted-agents.ts";
import type { EventRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { SessionOpener } from "./hosted-session.ts";

/** A hosted agent's models, modes and slash commands. It tells them only in a session, so the latest are kept. */

/** Agents list their commands just after a session has opened. */
const COMMANDS_MS = 300;

export async function agentOptions(context: Context, params: Parsed<"agentOptions">): Promise<AgentOptions> {
  const { workspace } = context;
  const { history } = workspace;
  const thread = findThread(history, params.thread);
  const agent = params.agent ?? outsideAgentOf(history, thread)?.name ?? OWN_AGENT;
  if (agent === OWN_AGENT)
    throw new Failure(
      "invalid_argument",
      "Forkpoint's own agent has no options.",
      "Name a hosted agent, or list its models with `forkpoint models`.",
    );
  const saved = await savedOptions(workspace);
  if (params.start && !Object.hasOwn(saved.data, agent)) await ask(context, agent);
  const { options = [], commands = [] } = saved.data[agent] ?? {};
  const values = optionsOn(history, thread, timelineOf(history, thread), agent);
  return {
    options: options.map((option) => ({ ...option, value: values[option.id] ?? option.value })),
    commands,
  };
}

/**
 * The values that the agent's options had at the end of its last turn among a thread's events. A mode says what
 * the agent may do unasked, so a fork also takes one that the person chose after its fork point.
 */
export function optionsOn(
  history: History,
  thread: Thread,
  events: EventRecord[],
  agent: string,
): Record<string, string> {
  const { sessions } = history;
  const last = events.findLast(
    ({ turn = "" }) => sessions.ofTurn(turn)?.agent === agent && sessions.optionsAfter(turn),
  );
  const later = sessions.modeChoices.findLast(
    (choice) =>
      choice.agent === agent &&
      choice.time > (last?.time ?? 0) &&
      choice.time <= thread.time &&
      comesFrom(history, thread, history.thread(choice.thread)),
  );
  return { ...sessions.optionsAfter(last?.turn ?? ""), ...later?.chosenMode };
}

/** Whether it is a fork of the other, at any remove, or another version of the same turn. */
function comesFrom(history: History, thread: Thread, other: Thread | undefined): boolean {
  const parent = history.thread(thread.parent);
  if (thread.alternativeOf !== undefined && thread.alternativeOf === other?.alternativeOf) return true;
  return parent !== undefined && (parent === other || comesFrom(history, parent, other));
}

/** The values that are kept are those of a new session, which a thread without its own will get. */
export async function rememberOptions(
  workspace: Workspace,
  session: Session,
  defaults: Record<string, string>,
): Promise<void> {
  const saved = await savedOptions(workspace);
  const { name } = session.agent.program;
  const known = saved.data[name];
  const valueOf = ({ id, value }: AgentOption): string =>
    defaults[id] ?? known?.options.find((option) => option.id === id)?.value ?? value;
  const options = session.options.map((option) => ({ ...option, value: valueOf(option) }));
  const latest = { options, commands: session.commands };
  if (JSON.stringify(known) !== JSON.stringify(latest)) await saved.update((data) => (data[name] = latest));
}

async function ask(context: Context, name: string): Promise<void> {
  const opener = SessionOpener.inFolder(context, name);
  try {
    const session = await opener.create();
    const { agent, id: sessionId } = session;
    await sleep(COMMANDS_MS);
    await rememberOptions(context.workspace, session, {});
    if (agent.can("delete"))
      await agent.request("session/delete", { sessionId }, context.signal).catch(() => undefined);
  } finally {
    await opener.release();
  }
}

function savedOptions({ store }: Workspace): Promise<Low<Record<string, AgentOptions>>> {
  return store.state<Record<string, AgentOptions>>("agent-options", {});
}
