import type { NoteView } from "../../notes/anchor.ts";
import type { Step } from "../../notes/step.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { notesAt, withVersion } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The folder's files as they are now, which may be ahead of the capture that it is at. */
export interface FolderFiles {
  capture: CaptureRecord | undefined;
  tree: ObjectId;
}

const QUICK_SCAN_MS = 50;
/** A slow scan is reused for this many times as long as it took. */
const REST_FACTOR = 20;

/** Makes no capture. */
export function scanFolder(context: { workspace: Workspace; signal?: AbortSignal }): Promise<FolderFiles> {
  const { workspace, signal } = context;
  return workspace.lock(async (folder) => {
    const { tree } = await folder.scan(signal);
    return { capture: workspace.history.present, tree };
  });
}

/** `scanFolder` for every pause in typing. Without a watcher a scan reads the whole folder, so a slow one is reused. */
export async function recentScan(context: {
  workspace: Workspace;
  signal?: AbortSignal;
}): Promise<FolderFiles> {
  const { history, files } = context.workspace;
  const last = context.workspace.cached(lastScan);
  const began = performance.now();
  if (last.folder && last.folder.capture === history.present && began < last.until) return last.folder;
  last.folder = await scanFolder(context);
  const took = performance.now() - began;
  const isSlow = files.watching().mode === "scan" && took > QUICK_SCAN_MS;
  last.until = isSlow ? began + took * REST_FACTOR : 0;
  return last.folder;
}

/** The notes as the next capture would have them. */
export async function notesInFolder(workspace: Workspace, { capture, tree }: FolderFiles): Promise<NoteView> {
  const notes = await notesAt(workspace, capture);
  if (!capture || capture.tree === tree || notes.size === 0) return notes;
  const { cache, lineage } = workspace.notes;
  const last = workspace.cached(lastNotesInFolder);
  const key = `${capture.id} ${tree}`;
  if (last.key === key) return last.notes;
  const moved = await cache.notesAfter(notes, capture, lineage.step(capture.tree, tree));
  Object.assign(last, { key, notes: moved });
  return moved;
}

/** The step from a tree to the folder, with an editor's text in place of one file. */
export function stepToEditor(
  workspace: Workspace,
  from: ObjectId,
  { tree }: FolderFiles,
  file: { path: string; unsaved?: string },
): Step {
  const { sources, lineage } = workspace.notes;
  const step = lineage.step(from, tree);
  if (file.unsaved === undefined) return step;
  return withVersion(lineage, step, { path: file.path, blob: sources.hold(Buffer.from(file.unsaved)) });
}

/** The last answer is kept, since an editor asks again at every pause in typing. */
function lastNotesInFolder(): { key: string; notes: NoteView } {
  return { key: "", notes: new Map() };
}

function lastScan(): { folder?: FolderFiles; until: number } {
  return { until: 0 };
}
