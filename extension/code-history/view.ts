import * as vscode from "vscode";
import { registerCommand } from "../commands/register.ts";
import { openDiff } from "../diffs/open.ts";
import { cursorIn, requireCursor } from "../folders/cursor.ts";
import type { Services } from "../services.ts";
import { createTreeView } from "../tree-view.ts";
import { type ChangeDiff, CodeHistoryTree, type Section } from "./tree.ts";

/** How long the cursor rests before the view follows it. */
const CURSOR_PAUSE_MS = 400;

/** The Code History view. While it is open it follows the cursor; while it is closed it costs nothing. */
export function registerCodeHistory(services: Services): vscode.Disposable[] {
  const { folders, selection } = services;
  const tree = new CodeHistoryTree();
  const view = createTreeView("codeHistory", tree);

  let pause: NodeJS.Timeout | undefined;
  const follow = (): void => {
    clearTimeout(pause);
    if (view.visible) pause = setTimeout(() => tree.follow(cursorIn(folders)), CURSOR_PAUSE_MS);
  };
  const open = async (section: Section): Promise<void> => {
    tree.show(requireCursor(folders), section);
    await vscode.commands.executeCommand("forkpoint.codeHistory.focus");
  };

  return [
    tree,
    view,
    new vscode.Disposable(() => clearTimeout(pause)),
    view.onDidChangeVisibility(follow),
    folders.onDidChange(follow),
    folders.onDidMove(() => tree.clear()),
    // A diff that was opened from the view leaves the view as it is.
    vscode.window.onDidChangeActiveTextEditor((editor) => editor?.document.uri.scheme === "file" && follow()),
    vscode.window.onDidChangeTextEditorSelection(
      ({ textEditor }) => textEditor.document.uri.scheme === "file" && follow(),
    ),
    view.onDidChangeSelection(({ selection: [row] }) => row?.type === "change" && selection.set(row)),
    registerCommand(services, "why", () => open("line")),
    registerCommand(services, "symbolHistory", () => open("symbol")),
    registerCommand(services, "fileHistory", () => open("file")),
    registerCommand(services, "openCodeChange", async ({ folder: id, title, before, after }: ChangeDiff) => {
      const folder = folders.get(id);
      if (folder) await openDiff(folder, title, before, after);
    }),
  ];
}
