/** The editor's side of automatic captures: it reports saves, and "Recover…" brings a saved version back. */

import { createHash } from "node:crypto";
import * as vscode from "vscode";
import type { AutoCapture } from "../../server/protocol/operations/captures.ts";
import { ago, count, inSentence, joined } from "../../server/protocol/phrases.ts";
import type { FileChange } from "../../server/protocol/snapshot.ts";
import { pick, separator } from "../ask.ts";
import { openChanges } from "../diffs/open.ts";
import type { Folders } from "../folders/folders.ts";
import { move } from "../navigation/move.ts";
import { offer } from "../notifications.ts";
import { setting } from "../settings.ts";
import { clock, withoutIcons } from "../text.ts";
import type { Commands, Invocation } from "./register.ts";

export const recoverCommands: Commands = { recover };

const LISTED = 500;

/** Where the host has no watcher, this is how it hears of edits before its next slow scan. */
export function reportSaves(folders: Folders): vscode.Disposable[] {
  const report = (uris: readonly vscode.Uri[]): void => {
    for (const folder of new Set(uris.map((uri) => folders.holding(uri))))
      if (folder?.status) folder.call("filesSaved", {}).catch(() => undefined);
  };
  const { workspace } = vscode;
  return [
    workspace.onDidSaveTextDocument((document) => {
      const folder = folders.holding(document.uri);
      const path = folder?.pathOf(document.uri);
      if (!folder?.status?.running.length || path === undefined) return report([document.uri]);
      const hash = createHash("sha256").update(document.getText()).digest("hex");
      folder.call("filesSaved", { typed: { path, hash } }).catch(() => undefined);
    }),
    workspace.onDidSaveNotebookDocument(({ uri }) => report([uri])),
    workspace.onDidCreateFiles(({ files }) => report(files)),
    workspace.onDidDeleteFiles(({ files }) => report(files)),
    workspace.onDidRenameFiles(({ files }) => report(files.map(({ newUri }) => newUri))),
  ];
}

async function recover({ folder, path }: Invocation): Promise<void> {
  // Asking for the status captures what was saved a moment ago.
  await folder.refresh();
  const captures = await folder.call("recover", { path, limit: LISTED });
  if (captures.length === 0) {
    const why = setting("autoCapture")
      ? "Saved edits are captured a few seconds after they are made."
      : "They are turned off in the settings.";
    return offer("info", `There is no automatic capture${path ? ` of ${path}` : ""}. ${why}`);
  }
  const capture = await pick<AutoCapture>(choicesOf(captures), {
    title: "Recover",
    placeHolder: "Pick a change to see it, or type the name of a file",
    matchOnDetail: true,
  });
  if (!capture) return;
  const { id, time, before, files } = capture;
  await openChanges(folder, { title: `Saved at ${clock(time)}`, from: before ?? undefined, to: id, files });

  const versions = [
    {
      from: before,
      title: "Before This Change",
      files: files.filter(({ status }) => status !== "added"),
    },
    {
      from: id,
      title: "After This Change",
      files: files.filter(({ status }) => status !== "deleted"),
    },
  ].filter((version) => version.files.length > 0);
  const version = await pick(
    versions.map((value) => ({
      label: `Restore as ${value.title}`,
      description: withoutIcons(inSentence(pathsOf(value.files))),
      value,
    })),
    {
      title: `Recover: ${clock(time)}`,
      placeHolder: "What is there now is captured first, so Undo takes this back",
      ignoreFocusOut: true,
    },
  );
  const paths = version && (await choosePaths(pathsOf(version.files)));
  if (version?.from && paths?.length)
    await move(folder, "restore", { from: version.from, paths, git: "exact" });
}

/** Under a heading for each day. */
function choicesOf(captures: AutoCapture[]): vscode.QuickPickItem[] {
  const dayOf = (capture: AutoCapture | undefined): string =>
    new Date(capture?.time ?? 0).toLocaleDateString([], { dateStyle: "medium" });
  return captures.flatMap((capture, at) => {
    const names = capture.files.map(({ path, status }) =>
      status === "modified" ? path : `${path} (${status})`,
    );
    const choice = {
      label: clock(capture.time),
      description: joined(ago(capture.time), count(names.length, "file")),
      detail: withoutIcons(names.slice(0, LISTED).join(", ")),
      value: capture,
    };
    return dayOf(capture) === dayOf(captures[at - 1]) ? [choice] : [separator(dayOf(capture)), choice];
  });
}

async function choosePaths(paths: string[]): Promise<string[] | undefined> {
  if (paths.length === 1) return paths;
  const choices = paths.map((path) => ({ label: withoutIcons(path), picked: true, path }));
  const chosen = await vscode.window.showQuickPick(choices, {
    title: "Files to Restore",
    canPickMany: true,
    ignoreFocusOut: true,
  });
  return chosen?.map(({ path }) => path);
}

function pathsOf(files: FileChange[]): string[] {
  return files.map(({ path }) => path);
}
