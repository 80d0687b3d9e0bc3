/** Notes come along with the work that they were written beside: once `why` names that work here, they are logged here. */
import { pace } from "../../base/pace.ts";
import { commonAncestor, capturesSince, homeOf } from "../../history/lineage.ts";
import type { Note } from "../../notes/anchor.ts";
import { blame } from "../../notes/blame.ts";
import { follow } from "../../notes/follow.ts";
import { type Lines, linesOf } from "../../notes/line-map.ts";
import { anchorOn, type Place } from "../../notes/place.ts";
import { Sources } from "../../notes/sources.ts";
import { count } from "../../protocol/phrases.ts";
import type { CaptureRecord, NoteRevision } from "../../protocol/records.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Context } from "../../workspace/context.ts";
import type { ForeignThread } from "../../workspace/elsewhere/source.ts";
import { notesAt } from "../../workspace/notes.ts";
import { captureHere, isVisiting } from "../../workspace/position.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { additionsOf, capturedLines, isWork, tellingLines } from "./added-lines.ts";
import { originOf } from "./origin.ts";
import { revisionsSeen } from "./reconcile.ts";
import { laterPaths, pathOf } from "./renames.ts";

/** Another line of history, from where it parts from the folder's. */
interface OtherLine {
  workspace: Workspace;
  captures: CaptureRecord[];
}

const LINES_ASKED = 4;

/** It comes before whatever shows notes or hands them on, and so is on no capture's path. */
export async function landNotes({ workspace, signal }: Context): Promise<void> {
  const { history, repository, turns } = workspace;
  if (!repository.layout()) return;
  const elsewhere = await workspace.elsewhere.all();
  const isFree = (): boolean => !isVisiting(workspace) && turns.inFolder().length === 0;
  if (!isFree()) return;
  if (!history.present && elsewhere.length > 0)
    await workspace.lock((folder) => folder.saveAndCapture(signal));
  const last = workspace.cached(lastLook);
  // One's own commit can bring work too, as after `merge --squash`, and until it is captured it is only pending edits.
  const committed = history.headMoves.findLast(({ commits }) => commits.length > 0);
  const mayBring = elsewhere.length > 0 || !workspace.notes.revisions.isEmpty;
  if (mayBring && committed && !committed.after && committed !== last.committed) {
    last.committed = committed;
    await workspace.lock((folder) => folder.capturePending({ signal })).catch(report);
  }
  const { present } = history;
  const key = `${present?.id} ${history.captures.length} ${history.headMoves.length}`;
  if (!present) return;
  if (last.key === key && last.elsewhere === elsewhere) return last.done;
  const land = async (): Promise<void> => {
    const notes = await notesToLand(workspace, present, elsewhere);
    if (notes.length === 0) return;
    const details = {
      kind: "note",
      author: { type: "git" },
      label: `${count(notes.length, "note")} landed`,
      notes,
    } as const;
    await workspace.lock((folder) =>
      folder.record(() =>
        history.present === present && isFree() ? captureHere(workspace, present, details) : [],
      ),
    );
  };
  const done = land().catch(report);
  Object.assign(last, { key, elsewhere, done });
  return done;
}

/** Trouble with git or with another store must not keep the notes that are here from being shown. */
function report(error: unknown): void {
  console.error("Landing notes failed:", error);
}

function lastLook(): { committed?: object; key?: string; elsewhere?: ForeignThread[]; done?: Promise<void> } {
  return {};
}

async function notesToLand(
  local: Workspace,
  present: CaptureRecord,
  elsewhere: ForeignThread[],
): Promise<NoteRevision[]> {
  if (local.notes.revisions.isEmpty && elsewhere.length === 0) return [];
  const seen = revisionsSeen(local, present);
  const ours = new Map(Array.from(await notesAt(local, present), ([id, { revision }]) => [id, revision]));
  const landed = new Map<string, NoteRevision>();
  for await (const line of otherLines(local, present, elsewhere, seen)) {
    const { workspace, captures } = line;
    const isHeld = heldWork(local, present, line);
    for (const capture of captures.toReversed()) {
      for (const { note: id, revision } of capture.notes ?? []) {
        if (seen.has(revision) || !followsOn(workspace, ours.get(id), capture)) continue;
        const note = (await notesAt(workspace, capture)).get(id);
        if (!note || (!ours.has(id) && isRemovedLater(line, id))) continue;
        if (!(await someOf(await workBeside(line, capture, note), isHeld))) continue;
        const place = ours.has(id) ? undefined : await placeHere(local, present, line, note);
        if (!ours.has(id) && !place) continue;
        // One's own note can come back by way of a teammate.
        const known =
          local.notes.revisions.of(id).find((each) => each.revision.revision === revision)?.revision ??
          note.revision;
        const origin = note.revision.origin ?? homeOf(workspace.history, capture).name;
        const taken = {
          ...known,
          from: undefined,
          origin,
          anchor: place ? anchorOn(place) : landed.get(id)?.anchor,
        };
        for (const map of [ours, landed]) map.set(id, taken);
        seen.add(revision);
      }
    }
  }
  return [...landed.values()];
}

/** Those that have revisions which the folder's line lacks. */
async function* otherLines(
  local: Workspace,
  present: CaptureRecord,
  elsewhere: ForeignThread[],
  seen: Set<string>,
): AsyncGenerator<OtherLine> {
  const { history } = local;
  const isNew = ({ notes }: CaptureRecord): boolean =>
    notes?.some(({ revision }) => !seen.has(revision)) ?? false;
  const writers = new Set(history.captures.filter(isNew).map((capture) => homeOf(history, capture)));
  for (const thread of history.threads()) {
    let at = history.thread(thread.id);
    while (at && !writers.has(at)) at = history.thread(at.parent);
    const tip = history.capture(thread.tip);
    if (at && tip)
      yield {
        workspace: local,
        captures: capturesSince(history, commonAncestor(history, tip, present), tip),
      };
  }
  const files = new Map<string, Set<string>>();
  const isHere = async ([path, text]: [string, string]): Promise<boolean> => {
    if (!files.has(path)) {
      const paths = [path, ...(await laterPaths(local, path))];
      const versions = await Promise.all(paths.map((each) => capturedLines(local, present, each)));
      files.set(path, new Set(versions.flatMap(({ lines }) => lines)));
    }
    return files.get(path)?.has(text) ?? false;
  };
  for (const thread of elsewhere) {
    if (thread.notes.every((revision) => seen.has(revision))) continue;
    await pace();
    if (thread.digest && !(await someOf(thread.digest.marks, isHere))) continue;
    const opened = await local.elsewhere.tryOpen(thread);
    if (opened) yield { workspace: opened.workspace, captures: opened.workspace.history.captures };
  }
}

/** An edit or a removal that was made here stands: only a revision that goes on from this line's replaces it. */
function followsOn(workspace: Workspace, ours: NoteRevision | undefined, capture: CaptureRecord): boolean {
  const before = workspace.notes.lineage.parentOf(capture);
  return !ours || (before !== undefined && revisionsSeen(workspace, before).has(ours.revision));
}

function isRemovedLater({ captures }: OtherLine, id: string): boolean {
  return captures.flatMap(({ notes = [] }) => notes).findLast(({ note }) => note === id)?.state === "removed";
}

/** The work that a revision goes with: what it is on, what came just before it, and all that came after. */
async function workBeside(
  { workspace, captures }: OtherLine,
  capture: CaptureRecord,
  { anchor }: Note,
): Promise<CaptureRecord[]> {
  const { sources, lineage } = workspace.notes;
  const { path, blob, symbol, lines } = anchor.place;
  const under = anchor.lost
    ? undefined
    : await blame(sources, lineage, { capture, at: { path, blob, line: symbol?.line ?? lines?.start ?? 1 } });
  const at = captures.indexOf(capture);
  const isWriter = (each: CaptureRecord): boolean => isWork(each) && each.changed > 0;
  const last = captures.slice(0, at + 1).findLast(isWriter);
  return captures.filter(
    (each, index) =>
      isWriter(each) &&
      (index > at ||
        each === last ||
        each === under?.capture ||
        (each.turn !== undefined && each.turn === last?.turn)),
  );
}

/** Tells whether the folder's files have taken in a capture's work. */
function heldWork(
  local: Workspace,
  present: CaptureRecord,
  { workspace }: OtherLine,
): (work: CaptureRecord) => Promise<boolean> {
  const ask = async (work: CaptureRecord): Promise<boolean> => {
    let asked = 0;
    for (const addition of await additionsOf(workspace, work)) {
      const path = await pathHere(local, present, addition);
      const { id: blob, lines } = await capturedLines(local, present, path);
      for (const { text } of tellingLines(addition, LINES_ASKED)) {
        const line = lines.indexOf(text) + 1;
        if (line === 0) continue;
        const { capture, hasLanded } = await originOf(local, { capture: present, at: { path, blob, line } });
        // One capture has another id in each thread from elsewhere that holds it.
        if (hasLanded && capture.tree === work.tree && capture.time === work.time) return true;
        if (++asked === LINES_ASKED) return false;
      }
    }
    return false;
  };
  const answers = new Map<CaptureRecord, Promise<boolean>>();
  return (work) => answers.get(work) ?? (answers.set(work, ask(work)).get(work) as Promise<boolean>);
}

/** A note whose code is not here does not land. */
async function placeHere(
  local: Workspace,
  present: CaptureRecord,
  { workspace, captures }: OtherLine,
  note: Note,
): Promise<Place | undefined> {
  const sources = new Sources(
    async (blob) =>
      (await unlessLost(() => local.objects.readBlob(blob))) ??
      unlessLost(() => workspace.objects.readBlob(blob)),
  );
  const latest = (await notesAt(workspace, captures.at(-1))).get(note.revision.note);
  for (const { anchor } of latest ? [latest, note] : [note]) {
    if (anchor.lost) continue;
    const file = await linesOf(sources, anchor.place.blob);
    const place = { ...anchor.place, path: await pathHere(local, present, { ...anchor.place, file }) };
    const after = local.notes.lineage.blobAt(present.tree, place.path);
    if (after === undefined) continue;
    if (after === place.blob) return place;
    const found = (await follow(sources, [{ path: place.path, before: place.blob, after }], [place])).get(
      place,
    )?.place;
    if (found) return found;
  }
  return undefined;
}

function pathHere(
  local: Workspace,
  present: CaptureRecord,
  recorded: { path: string; file: Lines },
): Promise<string> {
  return pathOf(local, recorded, (each) => capturedLines(local, present, each));
}

async function someOf<Item>(items: Item[], test: (item: Item) => Promise<boolean>): Promise<boolean> {
  for (const item of items) if (await test(item)) return true;
  return false;
}
