import type { FileNote } from "../../agent/surroundings.ts";
import type { Note } from "../../notes/note.ts";
import { spotTitle } from "../../protocol/notes.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { describeNotes } from "./describe.ts";
import { openNotesIn } from "./list.ts";
import { notesAt } from "./state.ts";

/** The open notes that a capture has on one file. */
export async function notesInFile(
  workspace: Workspace,
  capture: CaptureRecord,
  path: string,
): Promise<FileNote[]> {
  return forAgents(workspace, openNotesIn(await notesAt(workspace, capture), path));
}

/** Orphans are left out, since their code is not there. */
export function forAgents(workspace: Workspace, notes: Note[]): FileNote[] {
  return describeNotes(
    workspace,
    notes.filter(({ anchor }) => !anchor.lost),
  ).map((note) => {
    const { path, revision, text, kind, author, origin, range } = note;
    const symbol = range && { name: spotTitle(note), startLine: range.start, endLine: range.end };
    return { path, revision, text, kind, author, origin, symbol };
  });
}
