import * as vscode from "vscode";
import type { Progress } from "../server/protocol/connection.ts";
import type { Folder } from "./folders/folder.ts";
import type { Folders } from "./folders/folders.ts";
import { plain } from "./text.ts";

/** Work that ends sooner than this shows nothing. */
const QUIET_MS = 700;

/** Runs work that is usually instant. When it is not, a notification says so and can cancel it. */
export async function whileWorking<Value>(
  title: string,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  const controller = new AbortController();
  const working = work(controller.signal);
  const options = { title: plain(title), location: vscode.ProgressLocation.Notification, cancellable: true };
  const timer = setTimeout(() => {
    void vscode.window.withProgress(options, (_, token) => {
      token.onCancellationRequested(() => controller.abort());
      return Promise.allSettled([working]);
    });
  }, QUIET_MS);
  return working.finally(() => clearTimeout(timer));
}

/** Shows in the status bar how far each host has come with long work, whoever asked for it. */
export function showHostProgress(folders: Folders): vscode.Disposable {
  let item: vscode.StatusBarItem | undefined;
  let busy: Folder | undefined;
  return vscode.Disposable.from(
    new vscode.Disposable(() => item?.dispose()),
    folders.onProgress(({ folder, progress }) => {
      busy = progress.finished ? undefined : folder;
      item ??= createItem();
      item.text = `$(loading~spin) ${describe(progress)}`;
      if (busy) item.show();
      else item.hide();
    }),
    // A host that dies never reports the end of its work.
    folders.onDidChange((folder) => folder === busy && item?.hide()),
  );
}

function createItem(): vscode.StatusBarItem {
  const item = vscode.window.createStatusBarItem("progress", vscode.StatusBarAlignment.Left);
  item.name = "Forkpoint Progress";
  return item;
}

function describe({ title, done, total }: Progress): string {
  return `${title}: ${done.toLocaleString("en")}${total ? ` of ${total.toLocaleString("en")}` : ""}`;
}
