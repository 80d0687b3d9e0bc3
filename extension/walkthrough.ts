import { setTimeout } from "node:timers/promises";
import * as vscode from "vscode";
import { setContext } from "./commands/register.ts";
import type { Services } from "./services.ts";

/** How long the editor gets to read the tour, on each try but the last. */
const WAITS_MS = [300, 1000, 3000];

type Step = "agent" | "review" | "fork" | "ways" | "bisect";

export async function showWalkthrough(services: Services): Promise<void> {
  await openTour(services);
  // The editor ignores a condition that already held when it read the tour, so each step has a second one with this key.
  setContext("tourShown", true);
}

/** The editor reads extensions' walkthroughs only once it is asked for one, and until it has, shows its own. */
async function openTour({ context }: Services): Promise<void> {
  const open = (): Thenable<unknown> =>
    vscode.commands.executeCommand("workbench.action.openWalkthrough", `${context.extension.id}#start`);
  await open();
  for (const wait of WAITS_MS) {
    await open();
    await setTimeout(wait);
    const tab = vscode.window.tabGroups.activeTabGroup.activeTab;
    if (!tab || !isAnotherTour(tab)) return;
    // A tab that is used again keeps its title.
    await vscode.window.tabGroups.close(tab);
  }
  await open();
}

/** Only its title tells, as in "Walkthrough: Setup VS Code". The editor's own pages have no input. */
function isAnotherTour({ input, isDirty, label }: vscode.Tab): boolean {
  return !input && !isDirty && label.includes(":") && !label.includes("Forkpoint");
}

/** Ticks a step once it has worked. The editor would tick it for a command that failed, and not for a click in the chat. */
export function tick(step: Step): void {
  setContext(`done.${step}`, true);
}
