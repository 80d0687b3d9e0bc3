import * as vscode from "vscode";
import type { Folder } from "../folders/folder.ts";
import { allTabs } from "../tabs.ts";

const OFFERED = 30;
const SEARCHED = 2000;

/** Paths that hold the query in any case: open files, then names that begin with it, then the shortest. */
export async function findFiles(folder: Folder, query: string): Promise<string[]> {
  const wanted = query.toLowerCase();
  const pathsOf = (uris: vscode.Uri[]): string[] =>
    uris.flatMap((uri) => folder.pathOf(uri) ?? []).filter((path) => path.toLowerCase().includes(wanted));
  const rank = (path: string): number =>
    path.toLowerCase().startsWith(wanted, path.lastIndexOf("/") + 1) ? 0 : 1;
  const open = allTabs().flatMap(({ input }) => (input instanceof vscode.TabInputText ? [input.uri] : []));
  const pattern = new vscode.RelativePattern(folder.uri, globOf(query));
  const found = await vscode.workspace.findFiles(pattern, "**/{node_modules,.git,.venv}/**", SEARCHED);
  const ranked = pathsOf(found).sort(
    (a, b) => rank(a) - rank(b) || a.length - b.length || a.localeCompare(b),
  );
  return [...new Set([...pathsOf(open), ...ranked])].slice(0, OFFERED);
}

/** Globs heed case, and what is typed must not be read as one. */
function globOf(query: string): string {
  if (query === "") return "**/*";
  const part = Array.from(query, (character) => {
    if (/[a-z]/i.test(character)) return `[${character.toLowerCase()}${character.toUpperCase()}]`;
    return /[*?[\]{}(),!\\]/.test(character) ? "?" : character;
  }).join("");
  return `{**/*${part}*,**/*${part}*/**}`;
}
