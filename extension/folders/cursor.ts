import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import type { Folder } from "./folder.ts";
import type { Folders } from "./folders.ts";

/** A place in one of a folder's files. Lines and columns count from 1. */
export interface Cursor {
  folder: Folder;
  document: vscode.TextDocument;
  path: string;
  line: number;
  column: number;
  /** The last line of a selection that is more than some words of one line. */
  endLine?: number;
}

/** Where the active editor's selection starts, blank space aside. */
export function cursorIn(folders: Folders): Cursor | undefined {
  const { document, selection } = vscode.window.activeTextEditor ?? {};
  const folder = document && folders.holding(document.uri);
  const path = document && folder?.pathOf(document.uri);
  if (!document || !selection || !folder || path === undefined) return undefined;
  const blank = Math.max(0, document.getText(selection).search(/\S/));
  const { line, character } = document.positionAt(document.offsetAt(selection.start) + blank);
  const selected = document.getText(selection).trim();
  const isLines =
    selected.includes("\n") || (selected !== "" && selected === document.lineAt(line).text.trim());
  const endLine = isLines ? line + selected.split("\n").length : undefined;
  return { folder, document, path, line: line + 1, column: character + 1, endLine };
}

export function requireCursor(folders: Folders): Cursor {
  const cursor = cursorIn(folders);
  if (cursor) return cursor;
  throw new Failure(
    "not_found",
    "No file of this workspace is active.",
    "Put the cursor in one, and try again.",
  );
}

/** What the host cannot read from the disk. */
export function unsavedText(document: vscode.TextDocument): string | undefined {
  return document.isDirty ? document.getText() : undefined;
}

/** Opens a file with the cursor on a line. */
export async function openAt(uri: vscode.Uri, line: number | null): Promise<void> {
  const start = new vscode.Position((line ?? 1) - 1, 0);
  await vscode.window.showTextDocument(uri, { selection: new vscode.Range(start, start) });
}
