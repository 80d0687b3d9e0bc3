/** A history as the pieces of text that a search looks through. */
import { diffTrees } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { homeOf } from "../../history/lineage.ts";
import type { Thread } from "../../history/thread.ts";
import type { RecordEntry } from "../../knowledge/record-index.ts";
import { termsOf } from "../../knowledge/terms.ts";
import { linesOf } from "../../notes/line-map.ts";
import type { PromptBody } from "../../protocol/conversation.ts";
import type { Author, CaptureRecord, EventRecord, LogRecord, StatusRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { workBetween } from "../captures/own-work.ts";

/** Of a thread's code, this much is searched. */
const CODE = { files: 200, charactersInFile: 20_000, characters: 100_000, charactersInLine: 300 };

export async function termsOfRecord(workspace: Workspace): Promise<Set<string>> {
  const terms = new Set<string>();
  for (const entry of recordEntries(workspace.history, everything))
    for (const term of termsOf(await textOf(workspace, entry))) terms.add(term);
  return terms;
}

/** From where each thread began to its last capture within the scope. */
export function spansWithin(history: History, scope: SearchScope): Map<Thread, Span> {
  const spans = new Map<Thread, Span>();
  for (const tip of history.captures) {
    const thread = history.thread(tip.thread);
    const base = history.capture(thread?.base) ?? history.captures[0];
    if (thread && base && scope.sees(tip)) spans.set(thread, { base, tip });
  }
  return spans;
}

interface Span {
  base: CaptureRecord;
  tip: CaptureRecord;
}

/** The lines that a thread added. */
async function codeOf(workspace: Workspace, { base, tip }: Span): Promise<string> {
  const { sources } = workspace.notes;
  const work = await workBetween(workspace, base, tip);
  let code = "";
  for (const { before, after } of (await diffTrees(workspace.objects, work.before, work.after)).slice(
    0,
    CODE.files,
  )) {
    if (code.length >= CODE.characters) break;
    const old = new Set((await linesOf(sources, before?.id)).lines);
    const added = (await linesOf(sources, after?.id)).lines.filter(
      (line) => !old.has(line) && line.length <= CODE.charactersInLine,
    );
    code += `${[...new Set(added)].join("\n").slice(0, CODE.charactersInFile)}\n`;
  }
  return code;
}

export async function textOf(workspace: Workspace, entry: HistoryEntry): Promise<string> {
  if ("text" in entry) return entry.text;
  if ("tip" in entry) return (await unlessLost(() => codeOf(workspace, entry))) ?? "";
  // One damaged message must not hide the rest of the record. Naming it is the job of verify.
  const body = await unlessLost(() => workspace.objects.readBlob(entry.body));
  return body ? (JSON.parse(body.toString()) as Pick<PromptBody, "text">).text : "";
}

/** A piece of the record, with its text or the place of it. */
export type HistoryEntry = RecordEntry & { author: Author; time: number } & (
    | { text: string }
    | { body: ObjectId }
    | Span
  );

/** The part of the record that a search may see. */
export interface SearchScope {
  sees(record: LogRecord & { time: number }): boolean;
  seesNotesOf(capture: CaptureRecord): boolean;
  /** Other worktrees and fetched threads. */
  seesElsewhere: boolean;
}

export const everything: SearchScope = { sees: () => true, seesNotesOf: () => true, seesElsewhere: true };

export function recordEntries(history: History, scope: SearchScope): HistoryEntry[] {
  const events = [...history.events()].filter((event) => event.kind !== "auto" && scope.sees(event));
  const worked = new Set(events.map(({ thread }) => thread));
  const statuses = statusesWithin(history, scope);
  const names = history
    .threads()
    .filter(({ id }) => worked.has(id) || statuses.has(id))
    .map(
      ({ id, name, title, retitled, author, time }): HistoryEntry => ({
        id: `${id} ${name} ${retitled && title}`,
        thread: id,
        kind: "name",
        text: retitled ? `${name} ${title}` : name,
        author,
        time,
      }),
    );
  const reasons = history.statuses
    .filter((status) => scope.sees(status))
    .flatMap(({ thread, reason, author, time }): HistoryEntry[] =>
      reason
        ? [{ id: `${thread} ${time} ${reason}`, thread, kind: "reason", text: reason, author, time }]
        : [],
    );
  const code = Array.from(
    spansWithin(history, scope),
    ([thread, span]): HistoryEntry => ({
      id: `${thread.id} ${span.tip.tree}`,
      thread: thread.id,
      kind: "code",
      author: thread.agent ?? thread.author,
      time: span.tip.time,
      ...span,
    }),
  );
  return [
    ...code,
    ...names,
    ...reasons,
    ...events.flatMap((event) => eventEntries(history, event)),
    ...noteEntries(history, scope),
  ];
}

/** The latest status of each thread, by its id. */
export function statusesWithin(history: History, scope: SearchScope): Map<string, StatusRecord> {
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
  return [
    {
      id: `${id} ${event.label}`,
      thread: homeOf(history, event).id,
      kind: "label",
      text: event.label,
      author,
      time,
    },
  ];
}

/** Each note as each thread last worded it. */
function noteEntries(history: History, scope: SearchScope): HistoryEntry[] {
  const latest = new Map<string, HistoryEntry>();
  for (const capture of history.captures) {
    if (
      !capture.notes ||
      capture.author.type === "git" ||
      !scope.sees(capture) ||
      !scope.seesNotesOf(capture)
    )
      continue;
    const thread = homeOf(history, capture).id;
    for (const { note, revision, text, state, author } of capture.notes) {
      const entry: HistoryEntry = {
        id: `${capture.id} ${revision} ${text.length}`,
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
