import * as vscode from "vscode";
import type { Services } from "./services.ts";

export async function showWalkthrough({ context }: Services): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
  // The editor reads extensions' walkthroughs only once it is asked for one, and shows its own that first time.
  await open();
  await open();
}
