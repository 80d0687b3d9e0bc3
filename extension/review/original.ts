import { posix } from "node:path";
import * as vscode from "vscode";
import type { HunkInfo } from "../../server/protocol/operations/review.ts";
import { capturedUri } from "../diffs/captured-files.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import type { PendingHunks } from "./pending.ts";

/** A file as it would be without its pending hunks, for the left side of a diff with the real one. */

const SCHEME = "forkpoint-original";

export async function openPendingDiff(
  folder: Folder,
  { path, status, line, whole }: HunkInfo,
): Promise<void> {
  const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${path}`, query: folder.id });
  if (whole && status !== "deleted") return vscode.commands.executeCommand("vscode.open", folder.uriOf(path));
  const now = status === "deleted" ? capturedUri(folder, undefined, path) : folder.uriOf(path);
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.commands.executeCommand("vscode.diff", uri, now, `${posix.basename(path)} (pending)`, {
    selection,
  });
}

export function registerOriginals(folders: Folders, pending: PendingHunks): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();
  const provideTextDocumentContent = async ({ path: absolute, query }: vscode.Uri): Promise<string> => {
    const [folder, path] = [folders.get(query), absolute.slice(1)];
    if (!folder?.status) return "";
    if (pending.of(folder).hunks.some((hunk) => hunk.path === path && hunk.status === "deleted"))
      return (await folder.call("review", { paths: [path] })).hunks[0]?.removed ?? "";
    const document = await vscode.workspace
      .openTextDocument(folder.uriOf(path))
      .then(undefined, () => undefined);
    return document ? withoutHunks(document, (await pending.in(document)).hunks) : "";
  };
  return [
    changed,
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      onDidChange: changed.event,
      provideTextDocumentContent,
    }),
    pending.onDidChange(() => {
      for (const { uri } of vscode.workspace.textDocuments) if (uri.scheme === SCHEME) changed.fire(uri);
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
