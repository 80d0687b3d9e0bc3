import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { coalesced } from "../coalesced.ts";
import type { Services } from "../services.ts";

/** Running turns change history many times a second, and a tab reads much of it. */
const REST_MS = 300;

export function openTab(viewType: string, title: string): vscode.WebviewPanel {
  return vscode.window.createWebviewPanel(viewType, title, vscode.ViewColumn.Active, {
    retainContextWhenHidden: true,
  });
}

export function tabIcon({ context }: Services): vscode.Uri {
  return vscode.Uri.joinPath(context.extensionUri, "media", "icon.png");
}

/**
 * Calls `read` when the folder changes while the tab is in view, and when it comes back into view. Reads never
 * overlap. The function that is returned asks for one more.
 */
export function keepFresh(
  { folders }: Services,
  panel: vscode.WebviewPanel,
  folderId: string,
  read: () => Promise<void>,
): () => void {
  const readAndRest = coalesced(async () => {
    if (!closed) await read();
    await sleep(REST_MS);
  });
  const refresh = (): void => void readAndRest();
  let closed = false;
  let wasVisible = panel.visible;

  const changes = folders.onDidChange((folder) => {
    if (panel.visible && (folder === undefined || folder.id === folderId)) refresh();
  });
  panel.onDidChangeViewState(() => {
    if (panel.visible && !wasVisible) refresh();
    wasVisible = panel.visible;
  });
  panel.onDidDispose(() => {
    closed = true;
    changes.dispose();
  });
  return refresh;
}
