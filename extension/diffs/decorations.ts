import * as vscode from "vscode";
import type { FileChange } from "../../server/protocol/snapshot.ts";

const SCHEME = "forkpoint-change";

/** Gives a tree row its file's icon, and the letter and colour that Source Control uses for that change. */
export function changeUri({ path, status }: FileChange): vscode.Uri {
  return vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: status });
}

export function registerChangeDecorations(): vscode.Disposable {
  return vscode.window.registerFileDecorationProvider({
    provideFileDecoration: ({ scheme, query: status }) =>
      scheme === SCHEME
        ? {
            badge: status.charAt(0).toUpperCase(),
            tooltip: status,
            color: new vscode.ThemeColor(`gitDecoration.${status}ResourceForeground`),
          }
        : undefined,
  });
}
