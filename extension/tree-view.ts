import * as vscode from "vscode";

/** Makes one of the side bar's trees, by its id after `forkpoint.`. */
export function createTreeView<Row>(
  name: string,
  treeDataProvider: vscode.TreeDataProvider<Row>,
): vscode.TreeView<Row> {
  const view = vscode.window.createTreeView(`forkpoint.${name}`, { treeDataProvider });
  // A tree that is unfolded for the first time has no height, and so no rows, until the editor next sets its
  // message, which is two seconds later.
  const unfolding = view.onDidChangeVisibility(() => {
    unfolding.dispose();
    view.message ||= "";
  });
  return view;
}
