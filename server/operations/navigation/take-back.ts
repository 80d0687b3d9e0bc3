import { mergeSnapshots } from "../../files/merge.ts";
import { Failure } from "../../protocol/errors.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

const PATHS_NAMED = 10;

/** `files` without what the captures changed, and with all later edits. A clash is a failure, never a guess. */
export async function takeBack(
  { history, objects }: Workspace,
  files: Snapshot,
  captures: CaptureRecord[],
): Promise<Snapshot> {
  let result = files;
  const conflicts = new Set<string>();
  for (const capture of captures.toReversed()) {
    const before = history.captureBefore(capture) ?? capture;
    const merged = await mergeSnapshots(objects, { base: capture, ours: result, theirs: before });
    for (const { path } of merged.conflicts) conflicts.add(path);
    result = merged.snapshot;
  }
  if (conflicts.size === 0) return result;
  const paths = [...conflicts];
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : "";
  throw new Failure(
    "conflict",
    `Later edits changed the same lines in ${paths.slice(0, PATHS_NAMED).join(", ")}${more}. Nothing was written.`,
    "Take back those edits first, or restore whole files from the capture before.",
  );
}
