import type { History } from "../../history/history.ts";
import { homeOf } from "../../history/lineage.ts";
import type { RecordEntry } from "../../knowledge/record-index.ts";
import type { Author, CaptureRecord, EventRecord, LogRecord, StatusRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";

/** A piece of the record, with its text or the message body that holds it. */
export type Entry = RecordEntry & { author: Author; time: number } & ({ text: string } | { body: ObjectId });

/** The part of the record that a search may see. */
export interface Horizon {
  sees(record: LogRecord & { time: number }): boolean;
  seesNotesOf(capture: CaptureRecord): boolean;
}

export const everything: Horizon = { sees: () => true, seesNotesOf: () => true };

export function recordEntries(history: History, horizon: Horizon): Entry[] {
  const events = [...history.events()].filter((event) => horizon.sees(event));
  const worked = new Set(events.map(({ thread }) => thread));
  const statuses = statusesWithin(history, horizon);
  const names = history
    .threads()
    .filter(({ id }) => worked.has(id) || statuses.has(id))
    .map(
      ({ id, name, author, time }): Entry => ({
        id: `${id} ${name}`,
        thread: id,
        kind: "name",
        text: name,
        author,
        time,
      }),
    );
  const reasons = [...statuses.values()].flatMap(({ thread, reason, author, time }): Entry[] =>
    reason ? [{ id: `${thread} ${time} ${reason}`, thread, kind: "reason", text: reason, author, time }] : [],
  );
  return [
    ...names,
    ...reasons,
    ...events.flatMap((event) => eventEntries(history, event)),
    ...noteEntries(history, horizon),
  ];
}

/** The last word on each thread, by its id. */
export function statusesWithin(history: History, horizon: Horizon): Map<string, StatusRecord> {
  return new Map(
    history.statuses.filter((status) => horizon.sees(status)).map((status) => [status.thread, status]),
  );
}

function eventEntries(history: History, event: EventRecord): Entry[] {
  const { id, author, time } = event;
  if (event.type === "message" && (event.kind === "prompt" || event.kind === "answer")) {
    return [
      { id: `${id} ${event.body}`, thread: event.thread, kind: event.kind, body: event.body, author, time },
    ];
  }
  if (event.kind !== "manual" || !event.label) return [];
  return [{ id, thread: homeOf(history, event).id, kind: "label", text: event.label, author, time }];
}

/** Each note as each thread last worded it. */
function noteEntries(history: History, horizon: Horizon): Entry[] {
  const latest = new Map<string, Entry>();
  for (const capture of history.captures) {
    if (!capture.notes || !horizon.sees(capture) || !horizon.seesNotesOf(capture)) continue;
    const thread = homeOf(history, capture).id;
    for (const { note, revision, text, state, author } of capture.notes) {
      const entry: Entry = {
        id: `${capture.id} ${revision}`,
        thread,
        kind: "note",
        text,
        author,
        time: capture.time,
      };
      if (state === "removed") latest.delete(`${thread} ${note}`);
      else latest.set(`${thread} ${note}`, entry);
    }
  }
  return [...latest.values()];
}
