import { differences } from "../../files/differences.ts";
import { mergeSnapshots } from "../../files/merge.ts";
import { reasonCovering } from "../../files/plan.ts";
import type { Scan } from "../../files/scanner.ts";
import type { History } from "../../history/history.ts";
import { ancestry } from "../../history/lineage.ts";
import { findCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import { mention } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { SkippedPath, Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { changeFiles, prepareRewrite } from "./move-folder.ts";

export function revert(context: Context, { turn }: Parsed<"revert">): Promise<Arrival> {
  const { workspace } = context;
  const { history } = workspace;
  return workspace.lock(async (folder) => {
    const last = history.captures.findLast((capture) => capture.turn === turn) ?? findCapture(history, turn);
    requireRevertible(history, last);
    const prepared = await prepareRewrite(context, folder);
    return changeFiles(prepared, {
      ...(await revertCaptures(workspace, prepared.scan, workOf(history, last))),
      details: { kind: "revert", label: `Revert ${mention(last)}` },
      entry: (made) => newOperation("revert", `revert ${mention(last)}`, { capture: made.id }),
    });
  });
}

function requireRevertible(history: History, capture: CaptureRecord): void {
  const latestChange = workOf(history, capture).findLast(({ changed }) => changed > 0);
  if (!isBehindFolder(history, latestChange ?? capture)) {
    throw new Failure(
      "invalid_argument",
      `${mention(capture)} is not in the past of where the folder is.`,
      "Go to its thread first.",
    );
  }
  if (capture.kind === "git") {
    throw new Failure(
      "invalid_argument",
      `${mention(capture)} holds what git changed.`,
      "Reverse that with git.",
    );
  }
  if (!history.captureBefore(capture)) {
    throw new Failure("invalid_argument", `${mention(capture)} is the first capture.`, "Pick a later one.");
  }
}

/** The folder's files come from the captures above it, and from wherever a carry among those took them. */
function isBehindFolder(history: History, capture: CaptureRecord): boolean {
  const seen = new Set<CaptureRecord>();
  const starts = [history.present];
  for (const start of starts) {
    for (const at of ancestry(history, start)) {
      if (at.id === capture.id) return true;
      if (seen.has(at)) break;
      seen.add(at);
      if (at.kind === "carry") starts.push(history.capture(at.notesFrom));
    }
  }
  return false;
}

/** A turn's work leaves out what the person or git changed while it ran. */
function workOf(history: History, last: CaptureRecord): CaptureRecord[] {
  if (last.kind !== "turn") return [last];
  return history.captures.filter(
    (capture) =>
      capture.turn === last.turn &&
      (capture.kind === "step" || capture.kind === "turn") &&
      !history.precedes(last, capture),
  );
}

const PATHS_NAMED = 10;

/** `files` without what the captures changed, and with all later edits. A clash is a failure, never a guess. */
export async function revertCaptures(
  { history, objects }: Workspace,
  files: Scan,
  captures: CaptureRecord[],
): Promise<{ to: Snapshot; kept: SkippedPath[] }> {
  let result: Snapshot = files;
  const leftOutNow = new Map(files.skipped.map(({ path, reason }) => [path, reason]));
  const kept = new Map<string, SkippedPath>();
  const conflicts = new Set<string>();
  for (const capture of captures.toReversed()) {
    const before = history.captureBefore(capture) ?? capture;
    const merged = await mergeSnapshots(objects, { base: capture, ours: result, theirs: before });
    // No capture has the present bytes of a path that is left out, so its change cannot be taken back.
    const { changes, skipped } = differences(objects, before, capture);
    for (const skip of skipped) kept.set(skip.path, skip);
    for (const { path } of changes) {
      const reason = reasonCovering(leftOutNow, path);
      if (reason) kept.set(path, { path, reason });
    }
    for (const { path } of merged.conflicts) if (!kept.has(path)) conflicts.add(path);
    result = merged.snapshot;
  }
  if (conflicts.size === 0) return { to: result, kept: [...kept.values()] };
  const paths = [...conflicts];
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : "";
  throw new Failure(
    "conflict",
    `Later edits changed the same lines in ${paths.slice(0, PATHS_NAMED).join(", ")}${more}. Nothing was written.`,
    "Take back those edits first, or restore whole files from the capture before.",
  );
}
