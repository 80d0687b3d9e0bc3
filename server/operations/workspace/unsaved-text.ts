import { editTree, entryAt } from "../../files/trees.ts";
import type { ClientRequests } from "../../protocol/connection.ts";
import { pathParam } from "../../protocol/params.ts";
import { capturePending } from "./capture-folder.ts";
import type { Client } from "./context.ts";
import { newCapture, person } from "./new-records.ts";
import type { Workspace } from "./workspace.ts";

/** A window that hangs keeps its text, and its editor asks before saving over a file that changed. */
const PATIENCE_MS = 15_000;

/**
 * Has every window save its dirty files, after capturing what that overwrites. Text that cannot be saved goes
 * into a capture on the side, and its paths are returned, to be left alone. Run it in the folder's queue.
 */
export async function saveUnsavedText(workspace: Workspace, signal?: AbortSignal): Promise<string[]> {
  const windows = [...workspace.clients].filter((client) => client.serves("unsavedFiles"));
  const dirty = await Promise.all(windows.map(async (window) => ({ window, paths: await askDirty(window) })));
  const unsaved: string[] = [];
  // One window at a time, so that what one saves is captured before another can overwrite it.
  for (const { window, paths } of dirty) {
    if (paths.length > 0) unsaved.push(...(await saveWindow(workspace, window, paths, signal)));
  }
  return unsaved;
}

async function askDirty(window: Client): Promise<string[]> {
  const paths = await window.request("unsavedFiles", {}, AbortSignal.timeout(PATIENCE_MS)).catch(() => []);
  return paths.filter((path) => pathParam.safeParse(path).success);
}

async function saveWindow(
  workspace: Workspace,
  window: Client,
  dirty: string[],
  signal: AbortSignal | undefined,
): Promise<string[]> {
  await capturePending(workspace, { signal });
  const paths: string[] = [];
  for (const path of dirty) if (!(await workspace.directory.leftOut(path))) paths.push(path);
  if (paths.length === 0) return [];
  const answer = await window
    .request("saveFiles", { paths }, AbortSignal.timeout(PATIENCE_MS))
    .catch(() => null);
  if (!answer) return paths;
  const failed = answer.filter(({ path }) => paths.includes(path));
  if (failed.length > 0) await captureOnTheSide(workspace, failed, signal);
  return failed.map(({ path }) => path);
}

async function captureOnTheSide(
  workspace: Workspace,
  texts: ClientRequests["saveFiles"]["result"],
  signal: AbortSignal | undefined,
): Promise<void> {
  const { objects, history } = workspace;
  const { capture } = await capturePending(workspace, { signal });
  const edits = texts.map(({ path, base64 }) => {
    const mode = entryAt(objects, capture.tree, path)?.mode === "executable" ? "executable" : "file";
    return [path, { id: objects.putBlob(Buffer.from(base64, "base64")), mode }] as const;
  });
  const tree = editTree(objects, capture.tree, new Map(edits));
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
