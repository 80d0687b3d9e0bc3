import type { FileNote } from "../../agent/tool-environment.ts";
import type { Note } from "../../notes/note.ts";
import { spotTitle } from "../../protocol/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { describeNotes } from "./describe.ts";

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
