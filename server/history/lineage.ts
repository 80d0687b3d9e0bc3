import type { CaptureRecord, EventRecord } from "../protocol/records.ts";
import type { History } from "./history.ts";
import type { Thread } from "./thread.ts";

/** A thread's events, oldest first, inherited ones included. */
export function timelineOf(history: History, thread: Thread): EventRecord[] {
  return eventsBetween(history, thread.root, thread.head);
}

interface Search {
  head: string | null;
  found: EventRecord | undefined;
}

/** The last search of each thread for each kind of event. */
const searches = new WeakMap<Thread, Map<string, Search>>();

/** The latest event of a kind on a thread's timeline. Asking again costs only the events that came since. */
export function latestOn(
  history: History,
  thread: Thread,
  kind: EventRecord["kind"],
): EventRecord | undefined {
  const byKind = searches.get(thread) ?? new Map<string, Search>();
  const last = byKind.get(kind);
  let found = history.event(thread.head);
  while (found && found.kind !== kind) {
    if (found.id === last?.head) found = last.found;
    else found = found.id === thread.root ? undefined : history.event(found.parent);
  }
  searches.set(thread, byKind.set(kind, { head: thread.head, found }));
  return found;
}

/** The events from `root` to `head`, both included, oldest first. A null root is the very beginning. */
export function eventsBetween(history: History, root: string | null, head: string | null): EventRecord[] {
  const events: EventRecord[] = [];
  for (let event = history.event(head); event; event = history.event(event.parent)) {
    events.push(event);
    if (event.id === root) break;
  }
  return events.reverse();
}

/** A capture, then its parent, and so on to the first capture of all. */
export function* ancestry(history: History, capture: CaptureRecord | undefined): Generator<CaptureRecord> {
  for (let at = capture; at; at = history.captureBefore(at)) yield at;
}

/** The captures after `base` that lead to `tip`, oldest first. */
export function capturesSince(
  history: History,
  base: CaptureRecord | undefined,
  tip: CaptureRecord,
): CaptureRecord[] {
  const line: CaptureRecord[] = [];
  for (const capture of ancestry(history, tip)) {
    if (capture.id === base?.id) break;
    line.push(capture);
  }
  return line.reverse();
}

/** Whether `ancestor` is `capture` or lies above it. */
export function isAncestor(
  history: History,
  ancestor: CaptureRecord,
  capture: CaptureRecord | undefined,
): boolean {
  return commonAncestor(history, ancestor, capture)?.id === ancestor.id;
}

export function commonAncestor(
  history: History,
  first: CaptureRecord | undefined,
  second: CaptureRecord | undefined,
): CaptureRecord | undefined {
  // The two lines are climbed in turn, so the cost follows the distance to where they meet.
  const passed = new Set<string>();
  let [climber, other] = [first, second];
  while (climber || other) {
    if (climber && passed.has(climber.id)) return climber;
    if (climber) passed.add(climber.id);
    [climber, other] = [other, climber && history.captureBefore(climber)];
  }
  return undefined;
}

export function isOnTimeline(history: History, thread: Thread, capture: CaptureRecord): boolean {
  if (capture.id !== thread.root && isAncestor(history, capture, history.capture(thread.root))) return false;
  return capture.thread === thread.id || isAncestor(history, capture, history.capture(thread.tip));
}

/** The capture on a thread that a side capture hangs from; any other capture is its own. */
export function hangsFrom(history: History, capture: CaptureRecord): CaptureRecord {
  for (const at of ancestry(history, capture)) if (at.thread !== null) return at;
  return capture;
}

/** The thread that made a capture, or the one that it hangs from. */
export function homeOf(history: History, capture: CaptureRecord): Thread {
  return history.thread(hangsFrom(history, capture).thread) ?? history.current;
}

/** The events of the turn that `event` belongs to, up to `event`, oldest first. */
export function turnUpTo(history: History, event: EventRecord): EventRecord[] {
  const events: EventRecord[] = [];
  for (
    let at: EventRecord | undefined = event;
    at?.turn && at.turn === event.turn;
    at = history.event(at.parent)
  ) {
    events.push(at);
  }
  return events.reverse();
}

/** The capture that a capture's changes are counted from: for a turn, the one that the turn started from. */
export function baselineOf(history: History, capture: CaptureRecord): CaptureRecord | undefined {
  if (capture.previous !== undefined) return history.capture(capture.previous);
  const first = capture.kind === "turn" ? turnUpTo(history, capture)[0] : undefined;
  return history.captureBefore(first ?? capture);
}

/** Joins captures that follow each other directly, so that what they changed together can be merged as one change. */
export function runsOf(
  history: History,
  captures: CaptureRecord[],
): { before: CaptureRecord; after: CaptureRecord }[] {
  const runs: ReturnType<typeof runsOf> = [];
  for (const capture of captures) {
    const before = history.captureBefore(capture) ?? capture;
    const last = runs.at(-1);
    if (last?.after === before) last.after = capture;
    else runs.push({ before, after: capture });
  }
  return runs;
}

/** The capture whose files a capture goes on from, and so its notes and its review. A carry brings them from elsewhere. */
export function sourceOf(history: History, capture: CaptureRecord): CaptureRecord | undefined {
  return history.capture(capture.notesFrom) ?? history.captureBefore(capture);
}

/** The hunks that some captures undid, unless that was itself taken back. */
export function undoneHunks(
  history: History,
  captures: CaptureRecord[],
): NonNullable<CaptureRecord["undone"]>[] {
  return captures.flatMap(({ id, undone }) => (undone && !history.journal.isUndone(id) ? undone : []));
}

/** A copy of a thread from elsewhere that nothing here goes on from. It is shown only while its original is there. */
export function isIdleCopy(history: History, thread: Thread): boolean {
  if (
    !thread.owner ||
    thread === history.current ||
    history.threads().some(({ parent }) => parent === thread.id)
  )
    return false;
  return !history.captures.some((capture) => capture.thread === null && homeOf(history, capture) === thread);
}

/** From 1, by the turn's id. A timeline can start at the last capture of a turn that is not its own. */
export function turnNumbers(timeline: readonly EventRecord[]): Map<string | undefined, number> {
  const turns = new Set(timeline.flatMap((event) => (event.type === "message" ? event.turn : [])));
  return new Map(Array.from(turns, (turn, at) => [turn, at + 1]));
}
