import * as vscode from "vscode";
import type { Approval, Question } from "../../server/protocol/caller.ts";
import type { Folder } from "../folders/folder.ts";

/** Puts a question of the agent to the person when no chat does. */
export async function askInDialog(folder: Folder, { title, subject, rules }: Question): Promise<Approval> {
  const choices: (vscode.MessageItem & { approval: Approval })[] = [{ title: "Allow", approval: "allow" }];
  let detail = `${subject}\n\nin ${folder.name}`;
  if (rules.length > 0) {
    choices.push({ title: "Always Allow", approval: "always" });
    detail += `\n\n"Always Allow" covers: ${rules.map(({ pattern }) => pattern).join(", ")}`;
  }
  const chosen = await vscode.window.showWarningMessage(title, { modal: true, detail }, ...choices);
  return chosen?.approval ?? "deny";
}
