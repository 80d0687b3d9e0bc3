import * as vscode from "vscode";
import type { ClientRequests } from "../../server/protocol/connection.ts";
import type { Folder } from "../folders/folder.ts";

/** The folder's files that have unsaved changes in this window: in text editors, notebooks or any other kind. */
export function unsavedFiles(folder: Folder): string[] {
  const documents = vscode.workspace.textDocuments.filter(({ isDirty }) => isDirty).map(({ uri }) => uri);
  const tabs = vscode.window.tabGroups.all
    .flatMap((group) => group.tabs)
    .flatMap((tab) => (tab.isDirty && fileOf(tab)) || []);
  return [...new Set([...documents, ...tabs].flatMap((uri) => folder.pathOf(uri) ?? []))];
}

/** Saves them, and gives the bytes of each text that is still unsaved, as it is after a conflict. */
export async function saveFiles(
  folder: Folder,
  paths: string[],
): Promise<ClientRequests["saveFiles"]["result"]> {
  const left = await Promise.all(paths.map((path) => save(folder, path)));
  return left.flat();
}

/** The file that a tab edits. */
export function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  const hasFile =
    input instanceof vscode.TabInputText ||
    input instanceof vscode.TabInputNotebook ||
    input instanceof vscode.TabInputCustom;
  return hasFile ? input.uri : undefined;
}

async function save(folder: Folder, path: string): Promise<ClientRequests["saveFiles"]["result"]> {
  const uri = folder.uriOf(path);
  const document = vscode.workspace.textDocuments.find(
    (each) => each.isDirty && folder.pathOf(each.uri) === path,
  );
  // A save that fails leaves its text dirty, and is answered for below.
  await Promise.resolve(document ? document.save() : vscode.workspace.save(uri)).catch(() => undefined);
  if (!unsavedFiles(folder).includes(path)) return [];

  const unsaved = document ?? (await vscode.workspace.openTextDocument(uri));
  const bytes = await vscode.workspace.encode(unsaved.getText(), { encoding: unsaved.encoding });
  return [{ path, base64: Buffer.from(bytes).toString("base64") }];
}
