/** The edits that the person made while a fork ran, which shipping that fork can bring along. */

import { mergeSnapshots } from "../../files/merge.ts";
import type { History } from "../../history/history.ts";
import { capturesSince, commonAncestor, runsOf } from "../../history/lineage.ts";
import { tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { isOwnEdit } from "../../protocol/views.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** On the thread that the fork replaces and on the thread that the folder is on, oldest first. */
export function editsSinceFork(
  history: History,
  fork: Thread,
  replaced: Thread | undefined,
): CaptureRecord[] {
  const tip = tipOf(history, fork);
  const ends = [history.capture(replaced?.tip), history.present];
  const later = ends.flatMap((end) =>
    end ? capturesSince(history, commonAncestor(history, tip, end), end) : [],
  );
  return [...new Set(later)].filter(isOwnEdit);
}

/** `files` with those edits. A clash gets markers, or keeps the fork's side where it is no text. */
export async function withEdits(
  { history, objects }: Workspace,
  files: Snapshot,
  edits: CaptureRecord[],
  fork: string,
): Promise<{ snapshot: Snapshot; conflicts: string[] }> {
  let snapshot = files;
  const conflicts = new Set<string>();
  for (const { before, after } of runsOf(history, edits)) {
    const merged = await mergeSnapshots(
      objects,
      { base: before, ours: snapshot, theirs: after },
      { ours: fork, theirs: "your edits" },
    );
    for (const { path } of merged.conflicts) conflicts.add(path);
    snapshot = merged.snapshot;
  }
  return { snapshot, conflicts: [...conflicts] };
}
