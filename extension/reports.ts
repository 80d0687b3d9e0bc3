import * as vscode from "vscode";
import { allTabs } from "./tabs.ts";

const SCHEME = "forkpoint-report";

const texts = new Map<string, string>();
let serial = 0;

/** Shows text in a read-only editor, where it can be searched and copied. */
export async function openReport(name: string, lines: string[]): Promise<void> {
  await vscode.window.showTextDocument(reportUri(name, `${lines.join("\n")}\n`), { preview: true });
}

/** Shows a change that is yet to be made as a diff, and gives the function that closes it. */
export async function openPreview(
  name: string,
  title: string,
  before: string,
  after: string,
): Promise<() => Thenable<unknown>> {
  const [left, right] = [reportUri(name, before), reportUri(name, after)];
  await vscode.commands.executeCommand("vscode.diff", left, right, title);
  const showsIt = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff && input.modified.toString() === right.toString();
  return () => vscode.window.tabGroups.close(allTabs().filter(showsIt));
}

function reportUri(name: string, text: string): vscode.Uri {
  const query = String(++serial);
  texts.set(query, text);
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
}

export function registerReports(): vscode.Disposable[] {
  return [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => texts.get(query) ?? "",
    }),
    vscode.workspace.onDidCloseTextDocument(({ uri }) => uri.scheme === SCHEME && texts.delete(uri.query)),
  ];
}
