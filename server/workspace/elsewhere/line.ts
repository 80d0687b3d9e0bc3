/** A thread's line of history apart from its store: taking it out of one, and reading it as a history of its own. */
import { createHash } from "node:crypto";
import { History } from "../../history/history.ts";
import { eventsBetween } from "../../history/lineage.ts";
import { tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { Note } from "../../notes/anchor.ts";
import { anchorOn } from "../../notes/place.ts";
import type { Author, CaptureRecord, HistoryRecord, NoteRevision } from "../../protocol/records.ts";
import { ownerName, type SharedThread, threadSchema } from "../../sharing/format.ts";
import type { ObjectStore } from "../../store/objects.ts";
import { notesAt } from "../notes.ts";
import type { Workspace } from "../workspace.ts";

/** Where a thread from elsewhere stands here. */
export interface Whose {
  /** Its id here, from {@link foreignId}. */
  id: string;
  owner: string;
  fetched?: true;
}

const ID_DIGITS = 24;
/** The ids of a thread's events end as its own does, so that one leads to its thread without an index. */
const SHARED_DIGITS = 10;

/** Ids from elsewhere are hashed, so that none can pass for a local one, or for another store's. */
export function foreignId(store: string, thread: string): string {
  return digest(`${store} ${thread}`).slice(0, ID_DIGITS);
}

export function eventIdIn(thread: string, event: string): string {
  return digest(`${thread} ${event}`).slice(0, ID_DIGITS - SHARED_DIGITS) + endingOf(thread);
}

export function endingOf(id: string): string {
  return id.slice(ID_DIGITS - SHARED_DIGITS);
}

/**
 * From its root to its tip. Configurations, notices and summaries stay behind: they hold endpoints, instructions and
 * other threads' notes, and whoever goes on from here has their own.
 */
export async function lineOf(workspace: Workspace, thread: Thread): Promise<SharedThread> {
  const { history } = workspace;
  const line = eventsBetween(history, thread.root, tipOf(history, thread).id);
  const events: object[] = [];
  for (const event of line) {
    if (event.type === "message") {
      if (events.length > 0 && ["prompt", "answer", "tool"].includes(event.kind)) events.push(event);
    } else if (events.length === 0) {
      const { id, time, tree, manifest, git } = event;
      const notes = await placedNotes(workspace, event, ({ revision }) => revision.state !== "removed");
      events.push({
        type: "capture",
        kind: "start",
        author: { type: "person" },
        changed: 0,
        id,
        time,
        tree,
        manifest,
        git,
        notes,
      });
    } else {
      const isRevised = ({ revisedIn }: Note): boolean =>
        event.notesFrom !== undefined || revisedIn === event.id;
      const notes =
        (event.notes ?? event.notesFrom) ? await placedNotes(workspace, event, isRevised) : undefined;
      events.push({ ...event, kind: event.kind === "auto" ? "edits" : event.kind, notes });
    }
  }
  const ids = new Set(line.map(({ id }) => id));
  const decided = history.statuses.findLast((status) => status.thread === thread.id);
  return threadSchema.parse({
    ...thread,
    base: thread.base ?? line.find(({ type }) => type === "capture")?.id,
    decided: decided?.status === "active" ? undefined : decided,
    events,
    checks: history.checks.filter(({ capture }) => ids.has(capture) && capture !== thread.root),
    headMoves: history.headMoves.filter(({ capture }) => ids.has(capture)),
  });
}

/** A revision can take its place from a capture on another line, so each is given the place that it has. */
async function placedNotes(
  workspace: Workspace,
  capture: CaptureRecord,
  isWanted: (note: Note) => boolean,
): Promise<NoteRevision[] | undefined> {
  const notes = [...(await notesAt(workspace, capture)).values()].filter(
    (note) => isWanted(note) && (!note.anchor.lost || note.revision.state !== "open"),
  );
  return notes.length > 0
    ? notes.map(({ revision, anchor }) => ({ ...revision, anchor: anchorOn(anchor.place) }))
    : undefined;
}

/** As the log of one thread, in which the inherited events are its own too. */
function recordsOf(
  shared: SharedThread,
  { id: thread, owner, fetched }: Whose,
  name: string,
): HistoryRecord[] {
  const here = (id: string): string => eventIdIn(thread, id);
  const by = (author: Author): Author =>
    fetched
      ? { ...author, owner: author.owner ? `${ownerName(author.owner)} by way of ${owner}` : owner }
      : author;
  const { events, decided, time } = shared;
  return [
    {
      type: "thread",
      id: thread,
      name,
      time,
      author: by(shared.author),
      base: here(shared.base),
      root: here(events[0].id),
      parent: null,
      owner,
      fetched,
      settings: {},
    },
    ...events.map((event, at): HistoryRecord => {
      const before = events[at - 1];
      const placed = {
        id: here(event.id),
        parent: before ? here(before.id) : null,
        thread,
        author: by(event.author),
      };
      if (event.type === "message") return { ...event, ...placed, turn: here(event.turn) };
      return {
        ...event,
        ...placed,
        turn: event.turn && here(event.turn),
        notes: event.notes?.map((note) => ({ ...note, author: by(note.author) })),
      };
    }),
    ...(decided ? [{ type: "status", thread, ...decided, author: by(decided.author) } as const] : []),
    ...shared.checks.map((check) => ({ type: "check", ...check, capture: here(check.capture) }) as const),
  ];
}

/** One thread from elsewhere, in a workspace that has no other. */
export interface OpenThread {
  workspace: Workspace;
  thread: Thread;
  records: HistoryRecord[];
}

export function openLine(
  local: Workspace,
  objects: ObjectStore,
  shared: SharedThread,
  whose: Whose,
  name: string,
): OpenThread {
  const history = new History();
  const records = recordsOf(shared, whose, name);
  // A history has a current thread, and the folder is not on this one.
  history.apply({
    type: "thread",
    id: "nowhere",
    name: "",
    time: 0,
    author: { type: "git" },
    base: null,
    root: null,
    parent: null,
    settings: {},
  });
  history.apply({ type: "position", thread: "nowhere", capture: null });
  for (const record of records) history.apply(record);
  for (const { capture, commits, after } of shared.headMoves)
    history.headMoves.push({
      capture: eventIdIn(whose.id, capture),
      commits,
      after: after && eventIdIn(whose.id, after),
    });
  return { workspace: local.over(history, objects), thread: history.thread(whose.id) as Thread, records };
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
