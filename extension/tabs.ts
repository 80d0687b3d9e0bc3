import { setTimeout as sleep } from "node:timers/promises";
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

const RELOAD_MS = 2000;

/** The editor reads a changed file only a moment after it was written. */
export async function untilReloaded(document: vscode.TextDocument, isReloaded: () => boolean): Promise<void> {
  const deadline = performance.now() + RELOAD_MS;
  while (!isReloaded() && !document.isClosed && performance.now() < deadline) await sleep(20);
}
