/** A file as it would be without its pending hunks, for the left side of a diff with the real one. */
import { posix } from "node:path";
import * as vscode from "vscode";
import type { HunkInfo } from "../../server/protocol/operations/review.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import { allTabs } from "../tabs.ts";
import type { PendingHunks } from "./pending.ts";
import { DELETED, ORIGINAL_SCHEME } from "./pending.ts";

export async function openPendingDiff(
  folder: Folder,
  { path, status, line, whole }: HunkInfo,
): Promise<void> {
  const uri = vscode.Uri.from({ scheme: ORIGINAL_SCHEME, path: `/${path}`, query: folder.id });
  if (whole && status !== "deleted") return vscode.commands.executeCommand("vscode.open", folder.uriOf(path));
  const now = status === "deleted" ? uri.with({ fragment: DELETED }) : folder.uriOf(path);
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand("vscode.diff", uri, now, `${posix.basename(path)} (pending)`, {
    selection,
  });
}

export function registerOriginals(folders: Folders, pending: PendingHunks): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provideTextDocumentContent = async ({
    path: absolute,
    query,
    fragment,
  }: vscode.Uri): Promise<string> => {
    const [folder, path] = [folders.get(query), absolute.slice(1)];
    if (!folder?.status || fragment === DELETED) return "";
    if (pending.of(folder).hunks.some((hunk) => hunk.path === path && hunk.status === "deleted"))
      return (await folder.call("review", { paths: [path] })).hunks[0]?.removed ?? "";
    const document = await vscode.workspace
      .openTextDocument(folder.uriOf(path))
      .then(undefined, () => undefined);
    return document ? withoutHunks(document, (await pending.in(document)).hunks) : "";
  };
  const isSettledDeletion = ({ input }: vscode.Tab): boolean =>
    input instanceof vscode.TabInputTextDiff &&
    input.modified.scheme === ORIGINAL_SCHEME &&
    !pending.hasHunks(pending.fileOf(input.modified));
  return [
    changed,
    vscode.workspace.registerTextDocumentContentProvider(ORIGINAL_SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent,
    }),
    pending.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments)
        if (uri.scheme === ORIGINAL_SCHEME) changed.fire(uri);
      void vscode.window.tabGroups.close(allTabs().filter(isSettledDeletion));
    }),
  ];
}

function withoutHunks(document: vscode.TextDocument, hunks: HunkInfo[]): string {
  const offset = (line: number): number => document.offsetAt(new vscode.Position(line - 1, 0));
  return hunks.reduceRight(
    (text, { line, lines, removed }) =>
      text.slice(0, offset(line)) + removed + text.slice(offset(line + lines.added)),
    document.getText(),
  );
}
