import * as vscode from "vscode";
import type { Attached } from "../../../server/protocol/panels/chat.ts";
import type { TurnView } from "../../../server/protocol/turn-view.ts";
import type { Folder } from "../../folders/folder.ts";
import { typedPath } from "../../folders/paths.ts";
import { findFiles } from "../find-files.ts";

/** What an `@` could stand for: the selection, then files. */
export async function findMentions(folder: Folder, query: string): Promise<Attached[]> {
  const editor = vscode.window.activeTextEditor;
  const selection = editor && "selection".startsWith(query.toLowerCase()) && selectionOf(folder, editor);
  const files = (await findFiles(folder, typedPath(query))).map((path) => ({ path }));
  return selection ? [selection, ...files] : files;
}

export function selectionOf(
  folder: Folder,
  { document, selection }: vscode.TextEditor,
): Attached | undefined {
  const path = folder.pathOf(document.uri);
  if (path === undefined || selection.isEmpty) return undefined;
  const { start, end } = selection;
  // A selection of whole lines ends at the start of the next.
  const last = end.character === 0 ? end.line : end.line + 1;
  return { path, selected: { start: start.line + 1, end: last, text: document.getText(selection) } };
}

/** What went with a rewound prompt, for its next sending. The folder is back at the lines that were selected. */
export async function attachAgain(
  folder: Folder,
  { prompt, attachments }: Pick<TurnView, "prompt" | "attachments">,
): Promise<Attached[]> {
  const picked = attachments.filter(
    ({ path, lines }) => lines ?? ![`@${path}`, `@"${path}"`].some((mention) => prompt.includes(mention)),
  );
  return Promise.all(
    picked.map(async ({ path, lines }) => {
      if (!lines) return { path };
      try {
        const document = await vscode.workspace.openTextDocument(folder.uriOf(path));
        const text = document.getText(new vscode.Range(lines.start - 1, 0, lines.end, 0));
        return { path, selected: { ...lines, text } };
      } catch {
        // The file is gone. Its name stays, and sending it says so.
        return { path };
      }
    }),
  );
}
