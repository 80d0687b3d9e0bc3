import type { Note, NoteView } from "../../notes/anchor.ts";
import { anchorOn, type Place, spotOf } from "../../notes/place.ts";
import { Failure } from "../../protocol/errors.ts";
import { type NoteInfo, spotTitle } from "../../protocol/notes.ts";
import { shortId } from "../../protocol/phrases.ts";
import type { Author, CaptureRecord, NoteRevision } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import { captureHere } from "../../workspace/position.ts";
import { newId, newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { describeNote } from "./describe.ts";

/** A revision to record, with where the note is, for the capture's label. */
export type NoteChange = { revision: NoteRevision; place: Place } | { unchanged: Note };

/** The folder, just after its edits were captured. */
export interface CapturedFolder {
  present: CaptureRecord;
  /** It lacks the files of `present` that are left out by now. */
  tree: ObjectId;
  /** Paths whose text in an editor could not be saved. */
  unsaved: string[];
}

/**
 * Captures pending edits, and then one note's revision where the folder is, as an operation that can be undone.
 * `verb` names the operation.
 */
export async function revise(
  { workspace, client, signal }: Context,
  verb: string,
  decide: (now: CapturedFolder) => Promise<NoteChange>,
): Promise<NoteInfo> {
  // Anchors that are still being derived must not hold up captures.
  await notesAt(workspace, workspace.history.present);
  const { capture, id } = await workspace.lock(async (folder) => {
    const { capture: present, scan, unsaved } = await folder.saveAndCapture(signal);
    const change = await decide({ present, tree: scan.tree, unsaved });
    if ("unchanged" in change) return { capture: present, id: change.unchanged.revision.note };
    const { revision, place } = change;
    const summary = summaryOf(verb, place);
    const [capture] = await folder.record(() => {
      const details = { kind: "note", author: client.author, label: labelOf(summary) } as const;
      const [made, position] = captureHere(workspace, scan, { ...details, notes: [revision] });
      return [made, position, newOperation(`${verb}Note`, summary, { capture: made.id })];
    });
    return { capture, id: revision.note };
  });
  return describeNote(workspace, noteIn(await notesAt(workspace, capture), id));
}

export function firstRevision(
  author: Author,
  { text, kind }: Pick<NoteRevision, "text" | "kind">,
  place: Place,
): NoteRevision {
  return { note: newId(), revision: newId(), text, kind, state: "open", author, anchor: anchorOn(place) };
}

export function nextRevision(
  { note, text, kind, state }: NoteRevision,
  author: Author,
  changes: Partial<NoteRevision>,
): NoteRevision {
  return { note, revision: newId(), text, kind, state, author, ...changes };
}

/** Copies the revision that another capture has. `from` makes the note take its anchor from there too. */
export function takenFrom(capture: CaptureRecord, { revision }: Note): NoteRevision {
  return { ...revision, anchor: undefined, from: capture.id };
}

export async function findNote(workspace: Workspace, capture: CaptureRecord, prefix: string): Promise<Note> {
  return noteIn(await notesAt(workspace, capture), workspace.notes.revisions.find(prefix));
}

/** Such as `add a note on Store.save`. */
export function summaryOf(verb: string, place: Place): string {
  return `${verb} a note on ${spotTitle(spotOf(place))}`;
}

export function labelOf(summary: string): string {
  return summary.charAt(0).toUpperCase() + summary.slice(1);
}

function noteIn(view: NoteView, id: string): Note {
  const note = view.get(id);
  if (note) return note;
  throw new Failure(
    "not_found",
    `The note ${shortId(id)} was written on another thread, or later than where the folder is.`,
    `Take it over with \`forkpoint note adopt ${shortId(id)}\`.`,
  );
}

/** The revisions that put each note that a capture revised back as it was. They suit any later capture. */
export async function revertNotes(
  workspace: Workspace,
  capture: CaptureRecord,
  author: Author,
): Promise<NoteRevision[]> {
  if (!capture.notes?.length) return [];
  const parent = workspace.notes.lineage.parentOf(capture);
  const before = await notesAt(workspace, parent);
  return capture.notes.map((revision) => {
    const earlier = before.get(revision.note);
    return parent && earlier
      ? takenFrom(parent, earlier)
      : nextRevision(revision, author, { state: "removed" });
  });
}
