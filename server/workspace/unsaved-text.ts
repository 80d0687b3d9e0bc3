import type { Scan } from "../files/directory.ts";
import { editTree, entryAt } from "../files/trees.ts";
import type { ClientRequests } from "../protocol/connection.ts";
import { pathParam } from "../protocol/params.ts";
import type { FileChange } from "../protocol/snapshot.ts";
import { blobId } from "../store/objects.ts";
import { isWindow } from "./clients.ts";
import type { Client } from "./context.ts";
import type { LockedFolder } from "./locked-folder.ts";
import { hasEdits, pendingChanges } from "./pending-changes.ts";
import { newCapture, person } from "./records.ts";
import type { Workspace } from "./workspace.ts";

/** A window that hangs keeps its text, and its editor asks before saving over a file that changed. */
const WINDOW_TIMEOUT_MS = 15_000;

/**
 * Has every window save its dirty files, after capturing what that overwrites. Text that cannot be saved goes
 * into a capture on the side, and its paths are returned, to be left alone.
 */
export async function saveUnsavedText(folder: LockedFolder, signal?: AbortSignal): Promise<string[]> {
  const unsaved: string[] = [];
  // One window at a time, so that what one saves is captured before another can overwrite it.
  for (const { window, paths } of await dirtyByWindow(folder.workspace)) {
    if (paths.length > 0) unsaved.push(...(await saveWindow(folder, window, paths, signal)));
  }
  return unsaved;
}

/** What leaving the folder would capture first: its changes, and the text that windows have yet to save. */
export async function pendingWork(workspace: Workspace, scan: Scan): Promise<FileChange[]> {
  const changes = new Map((await pendingChanges(workspace, scan)).map((change) => [change.path, change]));
  for (const path of (await dirtyByWindow(workspace)).flatMap(({ paths }) => paths)) {
    if (changes.has(path) || (await workspace.files.leftOut(path))) continue;
    changes.set(path, { path, status: entryAt(workspace.objects, scan.tree, path) ? "modified" : "added" });
  }
  return [...changes.values()];
}

export async function hasUnsavedText(workspace: Workspace): Promise<boolean> {
  return (await dirtyByWindow(workspace)).some(({ paths }) => paths.length > 0);
}

function dirtyByWindow({ clients }: Workspace): Promise<{ window: Client; paths: string[] }[]> {
  const windows = clients.all().filter(isWindow);
  return Promise.all(windows.map(async (window) => ({ window, paths: await askDirty(window) })));
}

async function askDirty(window: Client): Promise<string[]> {
  const paths = await window
    .request("unsavedFiles", {}, AbortSignal.timeout(WINDOW_TIMEOUT_MS))
    .catch(() => []);
  return paths.filter((path) => pathParam.safeParse(path).success);
}

async function saveWindow(
  folder: LockedFolder,
  window: Client,
  dirty: string[],
  signal: AbortSignal | undefined,
): Promise<string[]> {
  const { workspace } = folder;
  const when = async (scan: Scan): Promise<boolean> =>
    !(await isMidSave(workspace, scan, dirty)) && hasEdits(workspace, scan);
  await folder.capturePending({ signal, when });
  const paths: string[] = [];
  for (const path of dirty) if (!(await workspace.files.leftOut(path))) paths.push(path);
  if (paths.length === 0) return [];
  const answer = await window
    .request("saveFiles", { paths }, AbortSignal.timeout(WINDOW_TIMEOUT_MS))
    .catch(() => null);
  if (!answer) return paths;
  const failed = answer.filter(({ path }) => paths.includes(path));
  if (failed.length > 0) await captureOnTheSide(folder, failed, signal);
  return failed.map(({ path }) => path);
}

/** An editor empties a file before it writes it. If that is all a save would overwrite, it is no state to keep. */
async function isMidSave(workspace: Workspace, scan: Scan, dirty: string[]): Promise<boolean> {
  const atRisk = (await pendingChanges(workspace, scan)).filter(({ path }) => dirty.includes(path));
  const isEmpty = ({ path }: FileChange): boolean =>
    entryAt(workspace.objects, scan.tree, path)?.id === blobId("");
  return atRisk.length > 0 && atRisk.every(isEmpty);
}

async function captureOnTheSide(
  folder: LockedFolder,
  texts: ClientRequests["saveFiles"]["result"],
  signal: AbortSignal | undefined,
): Promise<void> {
  const { workspace } = folder;
  const { objects, history, secrets } = workspace;
  const { capture } = await folder.capturePending({ signal });
  const edits = texts.map(({ path, base64 }) => {
    const mode = entryAt(objects, capture.tree, path)?.mode === "executable" ? "executable" : "file";
    return [
      path,
      { id: objects.putBlob(secrets.withoutPurgedText(Buffer.from(base64, "base64"))), mode },
    ] as const;
  });
  const tree = await editTree(objects, capture.tree, new Map(edits));
  if (history.captures.some((known) => known.kind === "unsaved" && known.tree === tree)) return;
  objects.keepTree(tree);
  await workspace.record(() => [
    newCapture(
      workspace,
      { thread: null, parent: capture.id },
      { ...capture, tree },
      { kind: "unsaved", author: person },
    ),
  ]);
}
