import { timelineOf, turnNumbers } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import type { ForkPoint, Graph, TimelineEntry } from "../../protocol/operations/captures.ts";
import type { EventRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";

export function timeline(
  { workspace: { history } }: Context,
  { thread }: Parsed<"timeline">,
): TimelineEntry[] {
  return timelineOf(history, findThread(history, thread))
    .filter(({ kind }) => kind !== "configuration")
    .map(toEntry);
}

function toEntry(event: EventRecord): TimelineEntry {
  const { id, kind, label, thread, turn, time, author } = event;
  const changed = event.type === "capture" ? (event.changedInTurn ?? event.changed) : undefined;
  return { id, kind, forkPoint: event.type === "capture", label, thread, turn, time, author, changed };
}

export function graph({ workspace }: Context): Graph {
  const { history } = workspace;
  return {
    captures: history.captures.map((capture) => describeCapture(history, capture)),
    threads: history.threads().map((thread) => describeThread(workspace, thread)),
    position: history.present?.id ?? null,
  };
}

export function forkPoints({ workspace: { history } }: Context, params: Parsed<"forkPoints">): ForkPoint[] {
  const thread = findThread(history, params.thread);
  const events = timelineOf(history, thread);
  const numbers = turnNumbers(events);
  const points = events
    .filter((event) => event.type === "capture")
    .slice(-(params.limit ?? Infinity))
    .map(
      (capture): ForkPoint => ({
        ...describeCapture(history, capture),
        number: capture.kind === "turn" ? numbers.get(capture.turn) : undefined,
        forks: [],
        side: [],
      }),
    );

  // A side capture counts as part of the point that it hangs from, and so do the forks that leave from it.
  const pointOf = new Map<string | null | undefined, ForkPoint>(points.map((point) => [point.id, point]));
  for (const capture of history.captures) {
    if (capture.thread !== null || pointOf.has(capture.id)) continue;
    const point = pointOf.get(history.captureBefore(capture)?.id);
    if (!point) continue;
    point.side.push(describeCapture(history, capture));
    pointOf.set(capture.id, point);
  }
  for (const { id, name, status, parent, alternativeOf, base } of history.threads()) {
    if (id !== thread.id) pointOf.get(base)?.forks.push({ id, name, status, parent, alternativeOf });
  }
  return points;
}
