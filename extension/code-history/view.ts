import * as vscode from "vscode";
import { registerCommand } from "../commands/register.ts";
import { openDiff } from "../diffs/open.ts";
import { cursorIn, requireCursor } from "../folders/cursor.ts";
import type { Services } from "../services.ts";
import { Tree } from "../tree-view.ts";
import { type ChangeDiff, CodeHistoryRows, type Section } from "./tree.ts";

/** How long the cursor rests before the view follows it. */
const CURSOR_PAUSE_MS = 400;

/** The Code History view. While it is open it follows the cursor; while it is closed it costs nothing. */
export function registerCodeHistory(services: Services): vscode.Disposable[] {
  const { folders, selection } = services;
  const rows = new CodeHistoryRows();
  const tree = new Tree("codeHistory", rows);

  let pause: NodeJS.Timeout | undefined;
  const follow = (): void => {
    clearTimeout(pause);
    if (!tree.view.visible) return;
    pause = setTimeout(() => {
      rows.follow(cursorIn(folders));
      tree.refresh();
    }, CURSOR_PAUSE_MS);
  };
  const open = async (section: Section): Promise<void> => {
    rows.show(requireCursor(folders), section);
    tree.refresh();
    await vscode.commands.executeCommand("forkpoint.codeHistory.focus");
  };

  return [
    tree,
    new vscode.Disposable(() => clearTimeout(pause)),
    tree.view.onDidChangeVisibility(follow),
    folders.onDidChange(follow),
    folders.onDidMove(() => {
      rows.clear();
      tree.refresh();
    }),
    // A diff that was opened from the view leaves the view as it is.
    vscode.window.onDidChangeActiveTextEditor((editor) => editor?.document.uri.scheme === "file" && follow()),
    vscode.window.onDidChangeTextEditorSelection(
      ({ textEditor }) => textEditor.document.uri.scheme === "file" && follow(),
    ),
    tree.onDidSelect((row) => row.type === "change" && selection.set(row)),
    registerCommand(services, "why", () => open("line")),
    registerCommand(services, "symbolHistory", () => open("symbol")),
    registerCommand(services, "fileHistory", () => open("file")),
    registerCommand(services, "openCodeChange", async ({ folder: id, title, before, after }: ChangeDiff) => {
      const folder = folders.get(id);
      if (folder) await openDiff(folder, title, before, after);
    }),
  ];
}
