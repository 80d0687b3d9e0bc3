/** The two ways in which a use case rewrites the folder: it goes to another capture, or it changes files in place. */

import { countDifferences } from "../../files/differences.ts";
import { byPath } from "../../files/paths.ts";
import type { GitChoice } from "../../protocol/params.ts";
import type { CaptureRecord, LogRecord, OperationRecord } from "../../protocol/records.ts";
import type { SkippedPath, Snapshot } from "../../protocol/snapshot.ts";
import type { Arrival } from "../../protocol/views.ts";
import { type Context, requireSandbox } from "../../workspace/context.ts";
import { gitOfFolder } from "../../workspace/git/heads.ts";
import type { LockedFolder, SavedWork } from "../../workspace/locked-folder.ts";
import { arrival, captureHere } from "../../workspace/position.ts";
import { type CaptureDetails, countAhead, newCapture, person } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { notRewoundNotice } from "../agents/connect.ts";
import { filesUnderHead, type IncomingFiles } from "./carry.ts";

/** A locked folder whose work is captured, and whose caller may rewrite it. */
export interface PreparedRewrite extends SavedWork {
  context: Context;
  folder: LockedFolder;
}

export interface Destination {
  /** The thread that becomes current. It may be one that the same operation makes. */
  thread: { id: string; tip: string | null };
  capture: CaptureRecord;
  git?: GitChoice;
  chatOnly?: boolean;
  /** Puts edits of the person's on top of the files that arrive. They become a capture of their own at the thread's tip. */
  withEdits?: (files: Snapshot) => Promise<{ snapshot: Snapshot; conflicts: string[] }>;
}

interface FileChanges {
  to: Snapshot;
  /** Paths that `to` should differ in, and cannot. */
  kept?: SkippedPath[];
  details: Omit<CaptureDetails, "author">;
  /** The entry of the operation log, given the capture that is made. */
  entry: (made: CaptureRecord) => OperationRecord;
}

/** Fails unless this caller may rewrite the folder now. */
export function requireFolder({ workspace, client }: Context): void {
  requireSandbox(client, "workspace");
  workspace.turns.requireFolderFree();
}

export async function prepareRewrite(context: Context, folder: LockedFolder): Promise<PreparedRewrite> {
  requireFolder(context);
  return { context, folder, ...(await folder.saveAndCapture(context.signal)) };
}

/** Takes the folder to a capture, and logs `records` in the same write as its new position. */
export async function moveFolder(
  from: PreparedRewrite,
  destination: Destination,
  records: LogRecord[],
): Promise<Arrival> {
  const { workspace, client, signal } = from.context;
  const { thread, capture } = destination;
  const { snapshot, carried, conflicts, git } = await filesAt(workspace, from, destination);
  if (carried) await countAhead(workspace, capture, snapshot);
  const onThread =
    thread.tip === capture.id &&
    !workspace.history.thread(thread.id)?.owner &&
    !workspace.turns.onThread(thread.id);
  const carry =
    carried &&
    newCapture(workspace, { thread: onThread ? thread.id : null, parent: capture.id }, snapshot, {
      kind: "carry",
      author: client.author,
      git: gitOfFolder(workspace),
      ...carried,
    });
  const edited = await destination.withEdits?.(snapshot);
  const edits =
    edited && edited.snapshot.tree !== snapshot.tree
      ? await editsAfter(workspace, thread.id, carry ?? capture, edited.snapshot)
      : undefined;
  signal.throwIfAborted();
  const arrivedWith = from.scan.manifest ?? undefined;
  const rewritten = await from.folder.rewrite(from, edited?.snapshot ?? snapshot, [
    ...records,
    ...[carry, edits].filter((made) => made !== undefined),
    {
      type: "position",
      thread: thread.id,
      capture: (edits ?? carry ?? capture).id,
      arrivedWith,
      oldFilesUnder: (git?.filesFrom && git.commit) ?? undefined,
    },
  ]);
  return {
    ...arrival(workspace, {
      saved: from.saved,
      conflicts: edited ? [...new Set([...(conflicts ?? []), ...edited.conflicts])] : conflicts,
      ...rewritten,
    }),
    notice: notRewoundNotice(workspace),
  };
}

/** `parent` may not be logged yet, so what follows from it is given here. */
async function editsAfter(
  workspace: Workspace,
  thread: string,
  parent: CaptureRecord,
  files: Snapshot,
): Promise<CaptureRecord> {
  workspace.objects.keepTree(files.tree);
  const details = {
    kind: "edits",
    author: person,
    git: parent.git,
    label: "Your edits, brought along",
  } as const;
  const changed = await countDifferences(workspace.objects, parent, files);
  return { ...newCapture(workspace, { thread, parent: parent.id }, files, details), changed };
}

/** Rewrites the folder as a new capture where it is, and leaves the conversation. */
export async function changeFiles(
  from: PreparedRewrite,
  { to, kept = [], details, entry }: FileChanges,
): Promise<Arrival> {
  const { workspace, client } = from.context;
  workspace.objects.keepTree(to.tree);
  await countAhead(workspace, workspace.history.present, to);
  const [capture, position] = captureHere(workspace, to, { ...details, author: client.author });
  const arrivedWith = from.scan.manifest ?? undefined;
  const rewritten = await from.folder.rewrite(from, to, [
    capture,
    { ...position, arrivedWith },
    entry(capture),
  ]);
  const all = new Map([...kept, ...rewritten.kept].map((skip) => [skip.path, skip]));
  return arrival(workspace, { saved: from.saved, ...rewritten, kept: [...all.values()].sort(byPath) });
}

/** The files that going to a destination would put in the folder. */
export async function filesAt(
  workspace: Workspace,
  from: Pick<SavedWork, "capture" | "scan">,
  { capture, git, chatOnly }: Destination,
): Promise<IncomingFiles> {
  // After an exact goto, a carry to where the folder is puts its files right.
  const staying = capture === from.capture && !(git === "carry" && gitOfFolder(workspace)?.filesFrom);
  if (staying) return { snapshot: capture };
  if (chatOnly) return { snapshot: from.scan, carried: { notesFrom: from.capture.id } };
  return filesUnderHead(workspace, { capture, scan: from.scan }, git);
}
