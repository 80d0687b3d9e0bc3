import { patchOf } from "../../files/patch.ts";
import { follow } from "../../notes/follow.ts";
import { spotOf } from "../../notes/place.ts";
import { reversed } from "../../notes/sources.ts";
import { type TracedChange, trace } from "../../notes/trace.ts";
import type { CodeHistory } from "../../protocol/notes.ts";
import type { Context } from "../workspace/context.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { lookAtFolder, stepToEditor } from "./folder.ts";
import { locate, type Pointer } from "./locate.ts";
import { provenanceOf } from "./provenance.ts";
import { notesOf } from "./state.ts";

/** The history of the symbol on a line. Without a line, or outside every symbol, it is the file's. */
export async function codeHistory(
  context: Context,
  pointer: Pointer & { patch?: boolean },
): Promise<CodeHistory> {
  const { workspace } = context;
  const { sources, lineage } = notesOf(workspace);
  const folder = await lookAtFolder(context);
  const subject = await locate(workspace, folder.tree, pointer);
  const history: CodeHistory = { subject: spotOf(subject), changes: [] };
  const { capture } = folder;
  if (!capture) return history;

  const pending = stepToEditor(workspace, capture.tree, folder, pointer).changesSince(capture.tree);
  const { place } = (await follow(sources, reversed(pending), [subject])).get(subject) ?? { place: subject };
  if (!place) return history;
  for (const traced of (
    await trace(sources, lineage, { capture, place }, [...workspace.history.captures])
  ).reverse()) {
    const { change, before, after } = traced;
    history.changes.push({
      ...(await provenanceOf(workspace, traced.capture)),
      change,
      before: before ? spotOf(before) : null,
      after: after ? spotOf(after) : null,
      patch: pointer.patch ? await patchFor(workspace, traced) : undefined,
    });
  }
  return history;
}

function patchFor({ objects }: Workspace, { before, after }: TracedChange): Promise<string> {
  const [from, to] = [before, after].map((place) => place && { id: place.blob, mode: "file" as const });
  return patchOf(objects, { path: "", status: "modified", before: from, after: to });
}
