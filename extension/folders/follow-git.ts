import * as vscode from "vscode";
import type { Folder } from "./folder.ts";
import type { Folders } from "./folders.ts";

/** A host notices a pull or a switch when it is next asked anything, so the window asks when there may be one. */
export function followGit(folders: Folders): vscode.Disposable {
  const watchers = new Map<Folder, vscode.Disposable>();
  const watchConnected = (): void => {
    for (const [folder, watcher] of watchers) {
      if (folder.status && folders.all.includes(folder)) continue;
      watcher.dispose();
      watchers.delete(folder);
    }
    for (const folder of folders.all) {
      if (folder.status && !watchers.has(folder)) watchers.set(folder, watchHead(folder));
    }
  };
  return vscode.Disposable.from(
    folders.onDidChange(watchConnected),
    // This covers a repository whose git directory lies elsewhere.
    vscode.window.onDidChangeWindowState(({ focused }) => {
      if (focused) for (const folder of watchers.keys()) void folder.refresh();
    }),
    new vscode.Disposable(() => vscode.Disposable.from(...watchers.values()).dispose()),
  );
}

/** HEAD's reflog grows with every move of HEAD, and git writes it after the files. */
function watchHead(folder: Folder): vscode.Disposable {
  const watcher = vscode.workspace.createFileSystemWatcher(
    new vscode.RelativePattern(folder.uriOf(".git/logs"), "HEAD"),
  );
  watcher.onDidChange(() => void folder.refresh());
  return watcher;
}
