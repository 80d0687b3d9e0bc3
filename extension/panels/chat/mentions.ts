import * as vscode from "vscode";
import type { Attached } from "../../../server/protocol/panels/chat.ts";
import type { TurnView } from "../../../server/protocol/turn-view.ts";
import type { Folder } from "../../folders/folder.ts";

const OFFERED = 12;
const SEARCHED = 2000;

/** What an `@` could stand for: the selection, then open files, then others whose path holds the query. */
export async function findMentions(folder: Folder, query: string): Promise<Attached[]> {
  const wanted = query.toLowerCase();
  const editor = vscode.window.activeTextEditor;
  const selection = editor && "selection".startsWith(wanted) ? selectionOf(folder, editor) : undefined;
  const open = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : []));
  const pathsOf = (uris: vscode.Uri[]): string[] =>
    uris.flatMap((uri) => folder.pathOf(uri) ?? []).filter((path) => path.toLowerCase().includes(wanted));
  const rank = (path: string): number =>
    path
      .slice(path.lastIndexOf("/") + 1)
      .toLowerCase()
      .startsWith(wanted)
      ? 0
      : 1;
  const found = pathsOf(await search(folder, query)).sort(
    (a, b) => rank(a) - rank(b) || a.length - b.length || a.localeCompare(b),
  );
  const paths = [...new Set([...pathsOf(open), ...found])].slice(0, OFFERED);
  return [...(selection ? [selection] : []), ...paths.map((path) => ({ path }))];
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

async function search(folder: Folder, query: string): Promise<vscode.Uri[]> {
  // Globs heed case, and what is typed must not be read as one.
  const part = Array.from(query, (character) => {
    if (/[a-z]/i.test(character)) return `[${character.toLowerCase()}${character.toUpperCase()}]`;
    return /[*?[\]{}(),!\\]/.test(character) ? "?" : character;
  }).join("");
  const glob = part === "" ? "*" : `{**/*${part}*,**/*${part}*/**}`;
  return vscode.workspace.findFiles(
    new vscode.RelativePattern(folder.uri, glob),
    "**/{node_modules,.git,.venv}/**",
    SEARCHED,
  );
}
