/** Captured files as read-only documents, for the editor's own diff view. */

import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import type { Target } from "../folders/selection.ts";
import { allTabs } from "../tabs.ts";

const SCHEME = "forkpoint";

/** A file as a capture holds it. Without a capture, or where the capture lacks the file, it is empty. */
export function capturedUri(folder: Folder, capture: string | undefined, path: string): vscode.Uri {
  return vscode.Uri.from({
    scheme: SCHEME,
    path: `/${path}`,
    query: JSON.stringify({ folder: folder.id, capture }),
  });
}

export function targetOfCaptured({ scheme, path, query }: vscode.Uri): Target | undefined {
  return scheme === SCHEME ? { ...(JSON.parse(query) as Target), path: path.slice(1) } : undefined;
}

/** Serves captured files as bytes, so that the editor decodes them, and shows images, as it does files on disk. */
export function registerCapturedFiles(folders: Folders): vscode.Disposable {
  const readFile = async ({ path, query }: vscode.Uri): Promise<Uint8Array> => {
    const { folder: id, capture } = JSON.parse(query) as { folder: string; capture?: string };
    const folder = folders.get(id);
    if (!folder) throw vscode.FileSystemError.Unavailable("That folder is no longer open.");
    if (capture === undefined) return new Uint8Array();
    try {
      return Buffer.from(
        (await folder.call("file", { target: capture, path: path.slice(1) })).base64,
        "base64",
      );
    } catch (error) {
      if (error instanceof Failure && error.code === "not_found") return new Uint8Array();
      throw error;
    }
  };
  const refuse = (): never => {
    throw vscode.FileSystemError.NoPermissions("A capture never changes.");
  };
  const provider: vscode.FileSystemProvider = {
    readFile,
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    readDirectory: () => [],
    watch: () => vscode.Disposable.from(),
    onDidChangeFile: () => vscode.Disposable.from(),
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  return vscode.Disposable.from(
    vscode.workspace.registerFileSystemProvider(SCHEME, provider, {
      isCaseSensitive: true,
      isReadonly: true,
    }),
    // A diff's contents, and the prompt in its title, may be what was purged.
    folders.onDidPurge(() => vscode.window.tabGroups.close(allTabs().filter(showsCapture))),
  );
}

/** The multi-file diff's input has no class in the stable API, so the inputs are told by their fields. */
function showsCapture({ input }: vscode.Tab): boolean {
  type Input = Partial<vscode.TabInputText & vscode.TabInputTextDiff> & { textDiffs?: Input[] };
  const isCaptured = ({ uri, original, modified, textDiffs }: Input): boolean =>
    textDiffs?.length === 0 ||
    textDiffs?.some(isCaptured) ||
    [uri, original, modified].some((each) => each?.scheme === SCHEME);
  return isCaptured(input ?? {});
}
