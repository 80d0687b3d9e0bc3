import { posix } from "node:path";
import * as vscode from "vscode";
import { captureTitle, oneLine, shortId } from "../../server/protocol/phrases.ts";
import type { FileChange } from "../../server/protocol/snapshot.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import { captureOf, destinationOf } from "../commands/targets.ts";
import type { Folder } from "../folders/folder.ts";
import { offer } from "../notifications.ts";
import { capturedUri } from "./captured-files.ts";

/** One file in one capture. */
export interface Side {
  capture: string | undefined;
  path: string;
  /** The diff shows what this capture changed, so it offers to revert that. */
  isChange?: boolean;
  /** The line to show. */
  line?: number;
}

export interface Changes {
  title: string;
  /** Undefined before the first capture. */
  from: string | undefined;
  to: string;
  files: FileChange[];
  isChange?: boolean;
}

/** Opens one changed file in the diff editor, and several in the multi-file diff editor. */
export async function openChanges(
  folder: Folder,
  { title, from, to, files, isChange }: Changes,
): Promise<void> {
  const [first, second] = files;
  if (!first) return offer("info", `No files changed in "${oneLine(title, 60)}".`);
  if (!second)
    return openDiff(
      folder,
      title,
      { capture: from, path: first.path },
      { capture: to, path: first.path, isChange },
    );
  const resources = files.map(({ path, status }) => [
    folder.uriOf(path),
    status === "added" ? undefined : capturedUri(folder, from, path),
    status === "deleted" ? undefined : uriOf(folder, { capture: to, path, isChange }),
  ]);
  await vscode.commands.executeCommand("vscode.changes", oneLine(title, 60), resources);
}

export async function openDiff(folder: Folder, title: string, before: Side, after: Side): Promise<void> {
  await vscode.commands.executeCommand(
    "vscode.diff",
    capturedUri(folder, before.capture, before.path),
    uriOf(folder, after),
    `${posix.basename(after.path)} (${oneLine(title, 40)})`,
    // The list that it was opened from keeps the keyboard, as in Source Control.
    { preserveFocus: true, selection: after.line && new vscode.Range(after.line - 1, 0, after.line - 1, 0) },
  );
}

/** The menus of `package.json` look for the fragment. */
function uriOf(folder: Folder, { capture, path, isChange }: Side): vscode.Uri {
  return capturedUri(folder, capture, path).with({ fragment: isChange ? "change" : "" });
}

export const diffCommands: Commands = { diff, diffBetween, diffWithFolder };

/** What a capture changed, or all that a thread changed since it began. */
async function diff(invocation: Invocation): Promise<void> {
  const { folder, path } = invocation;
  const thread = invocation.capture === undefined ? folder.thread(invocation.thread) : undefined;
  if (thread?.tip) {
    return openChanges(folder, {
      title: folder.titleOf(thread.id),
      ...(await folder.call("diff", { from: thread.id })),
    });
  }
  const target = await captureOf(invocation, "Open Changes");
  if (target === undefined) return;
  const { capture, before, files } = await folder.call("show", { target });
  await openChanges(folder, {
    title: captureTitle(capture),
    from: before ?? undefined,
    to: capture.id,
    isChange: true,
    files: path === undefined ? files : files.filter((file) => file.path === path),
  });
}

/** Between any two threads or captures, whole or for one path. */
async function diffBetween({ folder, from, to, path }: Invocation): Promise<void> {
  if (to === undefined) return;
  const nameOf = (target: string): string =>
    folder.thread(target)
      ? folder.titleOf(target)
      : target === folder.status?.capture
        ? "Current"
        : shortId(target);
  const title = from === undefined ? nameOf(to) : `${nameOf(from)} ↔ ${nameOf(to)}`;
  if (path !== undefined) {
    const pinned = (target: string | undefined): string | undefined => folder.thread(target)?.tip ?? target;
    return openDiff(folder, title, { capture: pinned(from), path }, { capture: pinned(to), path });
  }
  await openChanges(folder, { title, ...(await folder.call("diff", { from: from ?? to, to })) });
}

/** From the capture that the folder is at to another: what going there would change. */
async function diffWithFolder(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const to = await destinationOf(invocation, "Compare with Current");
  await diffBetween({ ...invocation, from: folder.status?.capture ?? undefined, to });
}
