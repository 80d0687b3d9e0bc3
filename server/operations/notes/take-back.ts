import type { Author, CaptureRecord, NoteRevision } from "../../protocol/records.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { nextRevision, takenFrom } from "./revise.ts";

/** The revisions that put each note that a capture revised back as it was. They suit any later capture. */
export async function takeBackNotes(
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
