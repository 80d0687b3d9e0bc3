import * as vscode from "vscode";
import { oneLine } from "../../server/protocol/phrases.ts";
import { explain } from "../errors.ts";
import type { Folders } from "../folders/folders.ts";
import { withoutIcons } from "../text.ts";

/** Just to the right of git's branch. */
const PRIORITY = 9000;

/** Names the active folder's thread, and warns of whatever needs attention. */
export function registerStatusBar(folders: Folders): vscode.Disposable[] {
  const item = vscode.window.createStatusBarItem("thread", vscode.StatusBarAlignment.Left, PRIORITY);
  item.name = "Forkpoint Thread";

  const update = (): void => {
    const { status, problem, name } = folders.active ?? {};
    if (!problem && !status?.capture) return item.hide();
    const warnings = problem ? [problem] : (status?.warnings ?? []);
    const gitMoved = warnings.some(({ code }) => code === "git_moved");
    const title = [
      folders.all.length > 1 && `${name}:`,
      oneLine((status && folders.active?.titleOf(status.threadId)) ?? "Forkpoint", 40),
      status?.visiting && "(visiting)",
      gitMoved && "(files predate HEAD)",
    ]
      .filter(Boolean)
      .join(" ");
    const icon = warnings.length > 0 ? "warning" : status?.running.length ? "loading~spin" : "target";
    const summary = [status && `Forkpoint thread: ${title}`, ...warnings.map(explain)].filter(Boolean);

    item.text = `$(${icon}) ${withoutIcons(title)}`;
    item.tooltip = summary.join("\n\n");
    item.accessibilityInformation = { label: summary.join(". "), role: "button" };
    item.backgroundColor =
      warnings.length > 0 ? new vscode.ThemeColor("statusBarItem.warningBackground") : undefined;
    item.command = problem ? "forkpoint.restartHost" : "forkpoint.goto";
    item.show();
  };
  return [item, folders.onDidChange(update)];
}
