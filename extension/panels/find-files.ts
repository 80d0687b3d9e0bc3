import * as vscode from "vscode";
import type { Choice } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { typedPath } from "../folders/paths.ts";
import { allTabs } from "../tabs.ts";
import { withoutIcons } from "../text.ts";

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

/** One of the folder's files, or any path that is typed: a file may be gone and still have a history. */
export function pickFile(folder: Folder, title: string): Promise<string | undefined> {
  const picker = vscode.window.createQuickPick<Choice<string>>();
  picker.title = title;
  picker.placeholder = "Search by name, or type a path";

  async function search(typed: string): Promise<void> {
    const query = typedPath(typed.trim());
    const paths = await findFiles(folder, query);
    if (typed !== picker.value) return;
    const offered = paths.length > 0 || query === "" ? paths : [query];
    // The picker also filters by what was typed, and would find no backslash in any path.
    picker.items = offered.map((path) => ({
      label: withoutIcons(path),
      value: path,
      alwaysShow: query !== typed.trim(),
    }));
  }

  return new Promise((resolve) => {
    picker.onDidChangeValue(search);
    picker.onDidAccept(() => {
      resolve(picker.selectedItems[0]?.value ?? (typedPath(picker.value.trim()) || undefined));
      picker.hide();
    });
    picker.onDidHide(() => {
      resolve(undefined);
      picker.dispose();
    });
    picker.show();
    void search("");
  });
}
