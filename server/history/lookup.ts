import { Failure } from "../protocol/errors.ts";
import { count, shortId } from "../protocol/phrases.ts";
import type { CaptureRecord, EventRecord } from "../protocol/records.ts";
import type { History } from "./history.ts";
import { hangsFrom, homeOf, isOnTimeline, timelineOf, turnNumbers } from "./lineage.ts";
import type { Thread } from "./thread.ts";

/** What a person named: a thread, or a capture. `THREAD@N` also says which of the threads that share it is meant. */
export type Target =
  { type: "thread"; thread: Thread } | { type: "capture"; capture: CaptureRecord; seenFrom?: Thread };

/** A capture, seen from one thread. Unless it is that thread's tip, being there is visiting. */
export interface ThreadCapture {
  thread: Thread;
  capture: CaptureRecord;
}

export const NUMBERED_TURN = /^(.*)@(\d+)$/s;

/** Without a name, the current thread. */
export function findThread(history: History, name: string | undefined): Thread {
  if (name === undefined) return history.current;
  const thread = history.thread(name) ?? history.threadNamed(name) ?? threadByPrefix(history, name);
  if (thread) return thread;
  throw new Failure(
    "not_found",
    `There is no thread named "${name}".`,
    "List them with `forkpoint threads --all`.",
  );
}

export function findTarget(history: History, name: string): Target {
  const thread = history.thread(name) ?? history.threadNamed(name);
  if (thread) return { type: "thread", thread };
  const turn = numberedTurn(history, name);
  if (turn) return { type: "capture", capture: turn.capture, seenFrom: turn.thread };
  const event = lookUpEvent(history, name);
  if (event?.type === "capture") return { type: "capture", capture: event };
  if (event) throw notAForkPoint(history, event);
  const abbreviated = threadByPrefix(history, name);
  if (abbreviated) return { type: "thread", thread: abbreviated };
  throw new Failure(
    "not_found",
    `There is no thread or capture named "${name}".`,
    "List them with `forkpoint threads --all` or `forkpoint timeline`.",
  );
}

/** A capture, or a thread's tip. Without a name, the capture that the folder is at. */
export function findCapture(history: History, name: string | undefined): CaptureRecord {
  if (name !== undefined) return onThread(history, findTarget(history, name)).capture;
  return history.present ?? tipOf(history, history.current);
}

/** An event by its id or a unique prefix. Captures come first, so a message never spoils a capture's prefix. */
export function lookUpEvent(history: History, id: string): EventRecord | undefined {
  return (
    history.event(id) ??
    numberedTurn(history, id)?.capture ??
    byPrefix(history.captures, id) ??
    byPrefix([...history.events()], id)
  );
}

/** `THREAD@N` is the last capture of that thread's turn N, and `@N` the current thread's. */
export function numberedTurn(history: History, name: string): ThreadCapture | undefined {
  const [, given, number] = NUMBERED_TURN.exec(name) ?? [];
  if (given === undefined) return undefined;
  const thread = findThread(history, given || undefined);
  const events = timelineOf(history, thread);
  const numbers = turnNumbers(events);
  const capture = events.findLast(
    (event): event is CaptureRecord => event.type === "capture" && numbers.get(event.turn) === Number(number),
  );
  if (capture) return { thread, capture };
  throw new Failure(
    "not_found",
    `"${thread.name}" has no captured turn ${number}: it has ${count(numbers.size, "turn")}.`,
    "Turns count from 1.",
  );
}

export function tipOf(history: History, thread: Thread): CaptureRecord {
  const tip = history.capture(thread.tip);
  if (tip) return tip;
  throw new Failure(
    "not_found",
    `"${thread.name}" has no capture yet.`,
    "Make one with `forkpoint capture`.",
  );
}

/** Where going to a target leads. `parent` names the thread to see a capture from, where several share it. */
export function onThread(history: History, target: Target, parent?: string): ThreadCapture {
  if (target.type === "thread") return { thread: target.thread, capture: tipOf(history, target.thread) };
  const { capture } = target;
  const named = history.thread(parent) ?? history.threadNamed(parent ?? "") ?? target.seenFrom;
  if (named && isOnTimeline(history, named, hangsFrom(history, capture))) return { thread: named, capture };
  const { current } = history;
  const home = homeOf(history, capture);
  const tipped = [current, home, ...history.threads().filter(drawsVisitors).reverse()];
  const thread =
    tipped.find(({ tip }) => tip === capture.id) ??
    (isOnTimeline(history, current, hangsFrom(history, capture)) ? current : home);
  return { thread, capture };
}

/** An abandoned thread with no capture of its own, such as an undone fork, does not claim the one it began at. */
function drawsVisitors(thread: Thread): boolean {
  return thread.status !== "abandoned" && !thread.owner;
}

/** A shorter one is more likely a mistyped name, which must not drop or ship some other thread. */
const SHORTEST_THREAD_PREFIX = 6;

function threadByPrefix(history: History, prefix: string): Thread | undefined {
  return prefix.length < SHORTEST_THREAD_PREFIX ? undefined : byPrefix(history.threads(), prefix);
}

function byPrefix<Item extends { id: string }>(items: readonly Item[], prefix: string): Item | undefined {
  const matches = items.filter(({ id }) => id.startsWith(prefix));
  if (matches.length <= 1) return matches[0];
  const some = matches.slice(0, 3).map(({ id }) => id.slice(0, prefix.length + 8));
  throw new Failure(
    "invalid_argument",
    `"${prefix}" begins ${matches.length} ids, such as ${some.join(" and ")}.`,
    "Give more of the id.",
  );
}

function notAForkPoint(history: History, message: EventRecord): Failure {
  const before = history.captureBefore(message);
  return new Failure(
    "no_snapshot_boundary",
    `${shortId(message.id)} is a message (${message.kind}), and no files were captured there.`,
    before
      ? `Use ${shortId(before.id)}, the capture before it.`
      : "Use a capture from `forkpoint fork-points`.",
  );
}

/** The knowledge revision in force on a thread: a fork keeps that of its fork point, unless it asked for today's or was shipped. */
export function knowledgeOf(history: History, thread: Thread): string | undefined {
  const pinned =
    thread.parent !== null && thread.settings.knowledge !== "current" && thread.status !== "shipped";
  return pinned ? history.capture(thread.base)?.knowledge : history.knowledge.at(-1)?.id;
}
