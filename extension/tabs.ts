import * as vscode from "vscode";

export function allTabs(): vscode.Tab[] {
  return vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs);
}

/** The file that a tab edits. */
export function fileOf({ input }: vscode.Tab): vscode.Uri | undefined {
  const hasFile =
    input instanceof vscode.TabInputText ||
    input instanceof vscode.TabInputNotebook ||
    input instanceof vscode.TabInputCustom;
  return hasFile ? input.uri : undefined;
}
