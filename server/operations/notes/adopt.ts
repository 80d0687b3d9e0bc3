import { findCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { NoteInfo } from "../../protocol/notes.ts";
import { shortId } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { latestVersion, type NoteVersion } from "./list.ts";
import { revise, takenFrom } from "./revise.ts";

export async function adoptNote(
  context: Context,
  { note: prefix, from }: Parsed<"adoptNote">,
): Promise<NoteInfo> {
  const { workspace } = context;
  const id = workspace.notes.revisions.find(prefix);
  const source = await (from === undefined ? latestVersion(workspace, id) : versionAt(workspace, id, from));
  if (!source) {
    throw new Failure(
      "not_found",
      `${from === undefined ? "No thread has" : `"${from}" does not have`} the note ${shortId(id)}.`,
      `See where it is with \`forkpoint note show ${shortId(id)}\`.`,
    );
  }
  return revise(context, "adopt", async ({ present }) => {
    const own = (await notesAt(workspace, present)).get(id);
    if (own?.revision.revision === source.note.revision.revision) return { unchanged: own };
    return { revision: takenFrom(source.capture, source.note), place: source.note.anchor.place };
  });
}

async function versionAt(workspace: Workspace, id: string, target: string): Promise<NoteVersion | undefined> {
  const capture = findCapture(workspace.history, target);
  const note = (await notesAt(workspace, capture)).get(id);
  return note && note.revision.state !== "removed" ? { note, capture } : undefined;
}
