import { isDeepStrictEqual } from "node:util";
import { OWN_AGENT } from "../protocol/hosted-agents.ts";
import type { OutsideAgent } from "../protocol/operations/turns.ts";
import type { EventRecord, MessageRecord } from "../protocol/records.ts";
import type { History } from "./history.ts";
import { latestOn } from "./lineage.ts";
import type { AgentSession } from "./sessions.ts";
import type { Thread } from "./thread.ts";

/** Which agent has a thread, and how an outside agent can come to remember it. */

export interface ThreadAgent {
  name: string;
  /** Any other agent needs a fork. */
  pinned: boolean;
}

/** Who answers a prompt that names no agent. A choice that was tried and never answered can be corrected. */
export function agentOf(history: History, thread: Thread): ThreadAgent {
  let tried: string | undefined;
  let isAnswered = false;
  for (
    let event = history.event(thread.head);
    event?.thread === thread.id;
    event = history.event(event.parent)
  ) {
    if (event.kind === "answer" || event.kind === "tool") isAnswered = true;
    if (event.kind !== "prompt") continue;
    const name = event.external ? undefined : (event.hosted ?? OWN_AGENT);
    if (name !== undefined && isAnswered) return { name, pinned: true };
    tried ??= name;
    isAnswered = false;
  }
  const { agent } = thread.settings;
  return { name: tried ?? agent ?? OWN_AGENT, pinned: tried === undefined && agent !== undefined };
}

/** The outside agent that a thread's conversation is with: its hosted one, or else the one that hooks last reported. */
export function outsideAgentOf(history: History, thread: Thread): OutsideAgent | undefined {
  const { name, pinned } = agentOf(history, thread);
  if (name !== OWN_AGENT) return { name, pinned, observed: false };
  if (pinned) return undefined;
  const last = latestOn(history, thread, "prompt") as MessageRecord | undefined;
  // A fork from before an agent's first turn has no prompt to tell by.
  const observed = last ? last.external?.agent : history.sessions.ofThread(thread.parent ?? "")?.agent;
  return observed === undefined ? undefined : { name: observed, pinned: false, observed: true };
}

export type MemoryPlan =
  /** There is nothing to remember. */
  | { type: "new" }
  | { type: "resume"; session: AgentSession }
  /** A copy of the session with its first `turns` turns. */
  | { type: "cut"; session: AgentSession; turns: number }
  | { type: "brief"; reason: string };

/**
 * A session can serve only if it knows every turn of the conversation and no other. With turns a, b and c in
 * session S on the thread main:
 *
 *     main            a b c      resume S
 *     a fork          a b        cut S after two turns
 *     a fork          a b(half)  brief: a session is cut between turns
 *     a fork          a x        brief: x was another agent's
 *
 * @param events The thread's timeline, without the turn that is about to run.
 */
export function planMemory(
  history: History,
  thread: Thread,
  events: EventRecord[],
  agent: string,
): MemoryPlan {
  const { sessions } = history;
  const turns = turnsToRemember(history, events);
  const last = turns.at(-1);
  if (last === undefined) return { type: "new" };
  const knowsLast = (each: AgentSession | undefined): boolean =>
    each?.agent === agent && each.turns.includes(last);
  const session = [sessions.ofThread(thread.id), sessions.ofTurn(last)].find(knowsLast);
  if (!session) return brief("the last turn was not its own");
  if (session.elsewhere) return brief("its session holds the paths of a scratch directory");
  if (
    history.purges.some(
      (purge) => (purge.path ?? purge.fingerprints) && history.precedes(session.origin, purge),
    )
  )
    return brief("its session may hold what was purged");

  const kept = session.turns.slice(0, session.turns.indexOf(last) + 1);
  const briefed = turns.indexOf(session.briefedTo ?? "") + 1;
  const isBriefedOnOthers = session.briefedTo !== undefined && briefed === 0;
  if (isBriefedOnOthers || !isDeepStrictEqual(kept, turns.slice(briefed)))
    return brief("its session holds other turns than this thread");
  // A turn that went on in the background has several ends.
  const end = history.captures.findLast(({ kind, turn }) => kind === "turn" && turn === last);
  if (!end || !events.includes(end)) return brief("this fork is from the middle of a turn");
  const isWhole = kept.length === session.turns.length;
  return isWhole && session.thread === thread.id
    ? { type: "resume", session }
    : { type: "cut", session, turns: kept.length };
}

/** A turn that failed before it reached any agent is no part of a conversation. */
export function turnsToRemember({ sessions }: History, events: EventRecord[]): string[] {
  const reached = events.filter(
    ({ kind, turn = "" }) => kind === "answer" || (kind === "prompt" && sessions.ofTurn(turn)),
  );
  return [...new Set(reached.flatMap(({ turn }) => turn ?? []))];
}

function brief(reason: string): MemoryPlan {
  return { type: "brief", reason };
}
