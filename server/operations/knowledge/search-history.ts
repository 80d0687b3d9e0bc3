import type { History } from "../../history/history.ts";
import { homeOf } from "../../history/lineage.ts";
import { type RecordEntry, RecordIndex } from "../../knowledge/record-index.ts";
import type { Author, CaptureRecord, EventRecord, LogRecord, StatusRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { excerptOf } from "../../knowledge/passages.ts";
import type { PromptBody } from "../../protocol/conversation.ts";
import type { RecordMatch, ThreadHit } from "../../protocol/operations/knowledge.ts";
import type { Parsed } from "../../protocol/table.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { workBetween } from "../captures/own-work.ts";

const MATCHES_PER_THREAD = 3;

export function searchHistory({ workspace }: Context, params: Parsed<"searchHistory">): Promise<ThreadHit[]> {
  return searchThreads(workspace, everything, params);
}

/** Threads, best first, each as it stood within the scope. */
export async function searchThreads(
  workspace: Workspace,
  scope: SearchScope,
  { query, limit }: Parsed<"searchHistory">,
): Promise<ThreadHit[]> {
  const { history } = workspace;
  const index = workspace.cached(recordIndex);
  const entries = recordEntries(history, scope);
  for (const entry of entries) if (!index.has(entry.id)) index.add(entry.id, await textOf(workspace, entry));

  const statuses = statusesWithin(history, scope);
  const hits: ThreadHit[] = [];
  for (const match of index.search(query, entries).slice(0, limit)) {
    const thread = history.thread(match.thread);
    if (!thread) continue;
    const matches: RecordMatch[] = [];
    for (const entry of match.entries.slice(0, MATCHES_PER_THREAD)) {
      const { kind, author, time } = entry;
      matches.push({ kind, author, time, excerpt: excerptOf(await textOf(workspace, entry), match.terms) });
    }
    const last = statuses.get(thread.id);
    const tip = history.captures.findLast((capture) => capture.thread === thread.id && scope.sees(capture));
    const base = history.capture(thread.base) ?? history.captures[0];
    hits.push({
      thread: {
        ...describeThread(workspace, thread),
        status: last?.status ?? "active",
        reason: last?.reason,
      },
      decided: last && last.status !== "active" ? { author: last.author, time: last.time } : undefined,
      matches,
      files: base && tip ? (await workBetween(workspace, base, tip)).files : [],
      score: match.score,
    });
  }
  return hits;
}

function recordIndex(): RecordIndex {
  return new RecordIndex();
}

async function textOf({ objects }: Workspace, entry: HistoryEntry): Promise<string> {
  if ("text" in entry) return entry.text;
  // One damaged message must not hide the rest of the record. Naming it is the job of verify.
  const body = await unlessLost(() => objects.readBlob(entry.body));
  return body ? (JSON.parse(body.toString()) as Pick<PromptBody, "text">).text : "";
}

/** A piece of the record, with its text or the message body that holds it. */
type HistoryEntry = RecordEntry & { author: Author; time: number } & ({ text: string } | { body: ObjectId });

/** The part of the record that a search may see. */
export interface SearchScope {
  sees(record: LogRecord & { time: number }): boolean;
  seesNotesOf(capture: CaptureRecord): boolean;
}

const everything: SearchScope = { sees: () => true, seesNotesOf: () => true };

function recordEntries(history: History, scope: SearchScope): HistoryEntry[] {
  const events = [...history.events()].filter((event) => event.kind !== "auto" && scope.sees(event));
  const worked = new Set(events.map(({ thread }) => thread));
  const statuses = statusesWithin(history, scope);
  const names = history
    .threads()
    .filter(({ id }) => worked.has(id) || statuses.has(id))
    .map(
      ({ id, name, author, time }): HistoryEntry => ({
        id: `${id} ${name}`,
        thread: id,
        kind: "name",
        text: name,
        author,
        time,
      }),
    );
  const reasons = [...statuses.values()].flatMap(({ thread, reason, author, time }): HistoryEntry[] =>
    reason ? [{ id: `${thread} ${time} ${reason}`, thread, kind: "reason", text: reason, author, time }] : [],
  );
  return [
    ...names,
    ...reasons,
    ...events.flatMap((event) => eventEntries(history, event)),
    ...noteEntries(history, scope),
  ];
}

/** The latest status of each thread, by its id. */
function statusesWithin(history: History, scope: SearchScope): Map<string, StatusRecord> {
  return new Map(
    history.statuses.filter((status) => scope.sees(status)).map((status) => [status.thread, status]),
  );
}

function eventEntries(history: History, event: EventRecord): HistoryEntry[] {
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
function noteEntries(history: History, scope: SearchScope): HistoryEntry[] {
  const latest = new Map<string, HistoryEntry>();
  for (const capture of history.captures) {
    if (!capture.notes || !scope.sees(capture) || !scope.seesNotesOf(capture)) continue;
    const thread = homeOf(history, capture).id;
    for (const { note, revision, text, state, author } of capture.notes) {
      const entry: HistoryEntry = {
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
