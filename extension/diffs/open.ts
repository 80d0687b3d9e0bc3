import { posix } from "node:path";
import * as vscode from "vscode";
import { oneLine } from "../../server/protocol/phrases.ts";
import type { FileChange } from "../../server/protocol/snapshot.ts";
import type { Folder } from "../folders/folder.ts";
import { offer } from "../notifications.ts";
import { capturedUri } from "./captured-files.ts";

/** One file in one capture. */
export interface Side {
  capture: string | undefined;
  path: string;
  /** The line to show. */
  line?: number;
}

export interface Changes {
  title: string;
  /** Undefined before the first capture. */
  from: string | undefined;
  to: string;
  files: FileChange[];
}

/** Opens one changed file in the diff editor, and several in the multi-file diff editor. */
export async function openChanges(folder: Folder, { title, from, to, files }: Changes): Promise<void> {
  const [first, second] = files;
  if (!first) return offer("info", `No files changed in "${oneLine(title, 60)}".`);
  if (!second)
    return openDiff(folder, title, { capture: from, path: first.path }, { capture: to, path: first.path });
  const resources = files.map(({ path, status }) => [
    folder.uriOf(path),
    status === "added" ? undefined : capturedUri(folder, from, path),
    status === "deleted" ? undefined : capturedUri(folder, to, path),
  ]);
  await vscode.commands.executeCommand("vscode.changes", oneLine(title, 60), resources);
}

export async function openDiff(folder: Folder, title: string, before: Side, after: Side): Promise<void> {
  await vscode.commands.executeCommand(
    "vscode.diff",
    capturedUri(folder, before.capture, before.path),
    capturedUri(folder, after.capture, after.path),
    `${posix.basename(after.path)} (${oneLine(title, 40)})`,
    // The list that it was opened from keeps the keyboard, as in Source Control.
    { preserveFocus: true, selection: after.line && new vscode.Range(after.line - 1, 0, after.line - 1, 0) },
  );
}
