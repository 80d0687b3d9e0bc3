import * as vscode from "vscode";
import type { Choice } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { typedPath } from "../folders/paths.ts";
import { withoutIcons } from "../text.ts";
import { findFiles } from "./find-files.ts";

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
