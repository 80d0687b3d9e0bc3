import type { NoteView } from "../../notes/note.ts";
import type { Step } from "../../notes/step.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { notesAt, notesOf, withVersion } from "../../workspace/notes.ts";
import { scanFolder } from "../../workspace/scan.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The folder's files as they are now, which may be ahead of the capture that it is at. */
export interface Folder {
  capture: CaptureRecord | undefined;
  tree: ObjectId;
}

const QUICK_LOOK_MS = 50;
/** Slow looks take one part in this many of the time. */
const REST_FACTOR = 20;

/** Logs nothing. */
export function lookAtFolder(context: { workspace: Workspace; signal?: AbortSignal }): Promise<Folder> {
  const { workspace, signal } = context;
  return workspace.queue.run(async () => {
    const { tree } = await scanFolder(workspace, signal);
    return { capture: workspace.history.present, tree };
  });
}

/** The same, for every pause in typing. Without a watcher each look is a scan, so a slow one serves for a while. */
export async function glanceAtFolder(context: {
  workspace: Workspace;
  signal?: AbortSignal;
}): Promise<Folder> {
  const { history, directory } = context.workspace;
  const last = context.workspace.state(lastGlance);
  const began = performance.now();
  if (last.folder && last.folder.capture === history.present && began < last.until) return last.folder;
  last.folder = await lookAtFolder(context);
  const took = performance.now() - began;
  const isSlow = directory.watching().mode === "scan" && took > QUICK_LOOK_MS;
  last.until = isSlow ? began + took * REST_FACTOR : 0;
  return last.folder;
}

/** The notes as the next capture would have them. */
export async function notesInFolder(workspace: Workspace, { capture, tree }: Folder): Promise<NoteView> {
  const notes = await notesAt(workspace, capture);
  if (!capture || capture.tree === tree || notes.size === 0) return notes;
  const { ledger, lineage } = notesOf(workspace);
  const last = workspace.state(lastLook);
  const key = `${capture.id} ${tree}`;
  if (last.key === key) return last.notes;
  const moved = await ledger.notesAfter(notes, capture, lineage.step(capture.tree, tree));
  Object.assign(last, { key, notes: moved });
  return moved;
}

/** The step from a tree to the folder, with an editor's text in place of one file. */
export function stepToEditor(
  workspace: Workspace,
  from: ObjectId,
  { tree }: Folder,
  file: { path: string; unsaved?: string },
): Step {
  const { sources, lineage } = notesOf(workspace);
  const step = lineage.step(from, tree);
  if (file.unsaved === undefined) return step;
  return withVersion(lineage, step, { path: file.path, blob: sources.hold(Buffer.from(file.unsaved)) });
}

/** An editor asks again at every pause in typing. */
function lastLook(): { key: string; notes: NoteView } {
  return { key: "", notes: new Map() };
}

function lastGlance(): { folder?: Folder; until: number } {
  return { until: 0 };
}
