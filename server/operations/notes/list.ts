import type { CodeLens } from "vscode-languageserver-protocol";
import { homeOf } from "../../history/lineage.ts";
import { findCapture } from "../../history/lookup.ts";
import type { Note, NoteView } from "../../notes/anchor.ts";
import type { NoteInfo } from "../../protocol/notes.ts";
import { clipped, withoutMarks } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { describeNote, describeNotes } from "./describe.ts";
import { notesInFolder, recentScan, scanFolder, stepToEditor } from "./folder.ts";

/** A note as the end of some line of captures has it. */
export interface NoteVersion {
  note: Note;
  capture: CaptureRecord;
}

export async function notes(
  context: Context,
  { thread, path, resolved, removed, others }: Parsed<"notes">,
): Promise<NoteInfo[]> {
  const { workspace } = context;
  const { history } = workspace;
  const view = await viewOf(context, thread);
  const isWanted = ({ revision: { state }, anchor: { place } }: Note): boolean =>
    ({ open: true, resolved, removed })[state] === true &&
    (path === undefined || place.path === path || place.path.startsWith(`${path}/`));
  const listed = describeNotes(workspace, [...view.values()].filter(isWanted));
  for (const id of others ? workspace.notes.revisions.all().keys() : []) {
    const found = view.has(id) ? undefined : await latestVersion(workspace, id);
    if (!found || !isWanted(found.note)) continue;
    listed.push({ ...describeNote(workspace, found.note), thread: homeOf(history, found.capture).name });
  }
  return listed;
}

export async function fileNotes(context: Context, file: Parsed<"fileNotes">): Promise<NoteInfo[]> {
  const { workspace } = context;
  const { cache, revisions } = workspace.notes;
  const { present } = workspace.history;
  if (!present || revisions.isEmpty) return [];
  const folder = await (file.unsaved === undefined ? scanFolder(context) : recentScan(context));
  const saved = await notesInFolder(workspace, folder);
  const view = await cache.notesAfter(
    saved,
    folder.capture ?? present,
    stepToEditor(workspace, folder.tree, folder, file),
  );
  return describeNotes(workspace, openNotesIn(view, file.path));
}

export function openNotesIn(view: NoteView, path: string): Note[] {
  return [...view.values()].filter(
    ({ revision, anchor }) => revision.state === "open" && anchor.place.path === path,
  );
}

/** The note on the thread that revised it last and still has it. */
export async function latestVersion(workspace: Workspace, id: string): Promise<NoteVersion | undefined> {
  const { history } = workspace;
  const revised = workspace.notes.revisions.of(id).toReversed();
  const ends = revised.map(({ capture }) => history.capture(history.thread(capture.thread)?.tip) ?? capture);
  for (const capture of new Set(ends)) {
    const note = (await notesAt(workspace, capture)).get(id);
    if (note && note.revision.state !== "removed") return { note, capture };
    // A capture on the side is not known to be the end of its line, so an earlier one would bring the note back.
    if (capture.thread === null) break;
  }
  return undefined;
}

async function viewOf(context: Context, target: string | undefined): Promise<NoteView> {
  const { workspace } = context;
  const { history } = workspace;
  const isUncaptured =
    target !== undefined && (history.thread(target) ?? history.threadNamed(target))?.tip === null;
  if (target !== undefined && !isUncaptured) return notesAt(workspace, findCapture(history, target));
  if (isUncaptured || workspace.notes.revisions.isEmpty) return new Map();
  return notesInFolder(workspace, await scanFolder(context));
}

const TITLE_LENGTH = 80;

/** One lens above the symbol of each note that `fileNotes` lists as anchored. */
export function codeLensesOf(notes: NoteInfo[]): CodeLens[] {
  return notes
    .filter(({ status }) => status === "anchored")
    .map((note) => {
      const position = { line: (note.line ?? 1) - 1, character: (note.column ?? 1) - 1 };
      const command = { title: titleOf(note), command: "forkpoint.showNote", arguments: [note.id] };
      return { range: { start: position, end: position }, command };
    });
}

function titleOf({ kind, text, review }: NoteInfo): string {
  const [firstLine = ""] = withoutMarks(text)
    .trim()
    .split(/[\r\n]/, 1);
  const summary = clipped(firstLine, TITLE_LENGTH);
  // VS Code would draw `$(name)` as an icon.
  return `${kind}${review ? " (review)" : ""}: ${summary.replaceAll("$(", "\\$(")}`;
}
