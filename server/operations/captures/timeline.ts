import { timelineOf } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import type { TimelineEntry } from "../../protocol/operations/captures.ts";
import type { EventRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";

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
