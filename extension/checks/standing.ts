import * as vscode from "vscode";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";
import { onDidChangeSettings } from "../settings.ts";
import { plain } from "../text.ts";

/** Hands each host its folder's standing check, once the person has agreed to it where that is needed. */
export function registerStandingCheck({ folders, context, log }: Services): vscode.Disposable[] {
  /** Questions that this window has asked. One that is closed unanswered comes again in the next window. */
  const asked = new Set<string>();

  async function mayRun(folder: Folder, command: string): Promise<boolean> {
    const { confinement } = await folder.call("sandboxes", {});
    const isConfined = confinement.name !== "none";
    const { globalValue } =
      vscode.workspace.getConfiguration("forkpoint", folder.uri).inspect<string>("check") ?? {};
    const isOwn = globalValue?.trim() === command;
    if (isOwn && isConfined) return true;
    const key = `standing check ${JSON.stringify([folder.id, command, isConfined])}`;
    if (context.workspaceState.get(key)) return true;
    if (asked.has(key)) return false;
    asked.add(key);
    const question = [
      isOwn
        ? `Run this check after each turn in ${folder.name}?`
        : `The settings of ${folder.name} name a check to run after each turn.`,
      !isConfined &&
        "Nothing confines it here, so code that an agent has just written can reach all that you can.",
      `The command is: ${command}`,
    ];
    const answer = await vscode.window.showWarningMessage(
      plain(question.filter(Boolean).join(" ")),
      "Allow",
      "Not Now",
    );
    if (answer === "Allow") await context.workspaceState.update(key, true);
    return answer === "Allow";
  }

  async function update(folder: Folder): Promise<void> {
    const command = standingCheckOf(folder);
    if (!folder.status || (folder.standingCheck?.command ?? "") === command) return;
    const standing = { command, isAllowed: false };
    folder.standingCheck = standing;
    await folder.reconfigure();
    standing.isAllowed = command !== "" && (await mayRun(folder, command));
    if (standing.isAllowed) await folder.reconfigure();
  }

  const updateAll = (): void => {
    for (const folder of folders.all)
      update(folder).catch((error: unknown) => log.warn("The standing check was not set.", error));
  };
  return [folders.onDidChange(updateAll), onDidChangeSettings(["forkpoint.check"], updateAll)];
}

/** Empty for none. */
export function standingCheckOf({ uri }: Folder): string {
  const command: unknown = vscode.workspace.getConfiguration("forkpoint", uri).get("check");
  return typeof command === "string" ? command.trim() : "";
}
