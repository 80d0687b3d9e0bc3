import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import type { ClientRequests } from "../../server/protocol/connection.ts";
import type { Folder } from "../folders/folder.ts";
import { capturedPath } from "../folders/paths.ts";
import { allTabs, fileOf } from "../tabs.ts";

/** Twice this is less than the host waits, so the text reaches it whatever the window does. */
const PATIENCE_MS = 6000;

/** How long a save that is under way gets to end, as when it waits for a formatter. */
const OTHER_SAVE_MS = 2000;
const POLL_MS = 25;

/** The folder's files that have unsaved changes in this window: in text editors, notebooks or any other kind. */
export function unsavedFiles(folder: Folder): string[] {
  return [...new Set(dirtyFiles(folder).map(({ path }) => path))];
}

/** Saves them, and gives the bytes of each text that is still unsaved, as it is after a conflict. */
export async function saveFiles(
  folder: Folder,
  paths: string[],
): Promise<ClientRequests["saveFiles"]["result"]> {
  const left = await Promise.all(paths.map((path) => save(folder, path)));
  return left.flat();
}

interface DirtyFile {
  path: string;
  uri: vscode.Uri;
  document?: vscode.TextDocument;
}

/** Text documents come first. Any other kind of editor has no `document`. */
function dirtyFiles(folder: Folder): DirtyFile[] {
  const documents = vscode.workspace.textDocuments
    .filter(({ isDirty }) => isDirty)
    .map((document) => ({ uri: document.uri, document }));
  const tabs = allTabs()
    .flatMap((tab) => (tab.isDirty && fileOf(tab)) || [])
    .map((uri) => ({ uri }));
  return [...documents, ...tabs].flatMap((file) => {
    const path = file.uri.scheme === "file" ? capturedPath(folder.uri.fsPath, file.uri.fsPath) : undefined;
    return path === undefined ? [] : [{ ...file, path }];
  });
}

async function save(folder: Folder, path: string): Promise<ClientRequests["saveFiles"]["result"]> {
  const find = (): DirtyFile | undefined => dirtyFiles(folder).find((file) => file.path === path);
  const file = find();
  if (!file) return [];
  const trySave = (): Thenable<unknown> => file.document?.save() ?? vscode.workspace.save(file.uri);
  await patiently(insist(trySave, () => find() !== undefined));
  const left = find();
  if (!left) return [];

  const unsaved = left.document ?? (await vscode.workspace.openTextDocument(left.uri));
  const text = unsaved.getText();
  const bytes = await patiently(vscode.workspace.encode(text, { encoding: unsaved.encoding }));
  return [{ path, base64: (bytes ? Buffer.from(bytes) : Buffer.from(text)).toString("base64") }];
}

/** The editor refuses a save while another is under way, as an auto-save may be, just as it refuses a conflict. */
async function insist(trySave: () => Thenable<unknown>, isUnsaved: () => boolean): Promise<void> {
  const began = performance.now();
  const waited = (): number => performance.now() - began;
  await trySave();
  while (isUnsaved() && waited() < OTHER_SAVE_MS) await sleep(POLL_MS);
  // Any later, the host may have gone on without it.
  if (isUnsaved() && waited() < PATIENCE_MS / 2) await trySave();
}

/** Undefined if the window fails or hangs, as a remote one does when its connection is down. */
function patiently<Value>(request: Thenable<Value>): Promise<Value | undefined> {
  return Promise.race([request, sleep(PATIENCE_MS, undefined, { ref: false })]).catch(() => undefined);
}
