import { differences } from "../../files/differences.ts";
import { mergeSnapshots, takePaths } from "../../files/merge.ts";
import { reasonCovering } from "../../files/plan.ts";
import type { Scan } from "../../files/scanner.ts";
import type { History } from "../../history/history.ts";
import { ancestry, runsOf } from "../../history/lineage.ts";
import { findCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { count, inSentence, mention } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { SkippedPath, Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import { idOf } from "../../review/hunks.ts";
import type { Pending } from "../../review/pending-file.ts";
import { reviewablesOf } from "../../review/pending-file.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation, pathsChangedBy } from "../../workspace/records.ts";
import { hunksById, withAgentsChanges, withoutHunks } from "../../workspace/review/changes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { changeFiles, prepareRewrite } from "./move-folder.ts";

export function revert(
  context: Context,
  { turn, paths = [], hunks = [], conflicts: choice }: Parsed<"revert">,
): Promise<Arrival> {
  const { workspace } = context;
  const { history } = workspace;
  return workspace.lock(async (folder) => {
    const last = history.captures.findLast((capture) => capture.turn === turn) ?? findCapture(history, turn);
    const work = workOf(history, last);
    requireRevertible(history, last, work);
    await requireChanged(workspace, work, paths);
    const only =
      paths.length + hunks.length > 0 ? await withoutParts(workspace, work, { hunks, paths }) : undefined;
    const prepared = await prepareRewrite(context, folder);
    const { conflicts, ...changes } = await revertCaptures(workspace, prepared.scan, work, {
      only,
      markers: choice === "markers",
    });
    const parts = hunks.length > 0 ? [...paths, count(hunks.length, "hunk")] : paths;
    const what = parts.length > 0 ? `${inSentence(parts)} of ${mention(last)}` : mention(last);
    const arrived = await changeFiles(prepared, {
      ...changes,
      details: { kind: "revert", label: `Revert ${what}` },
      entry: (made) => newOperation("revert", `revert ${what}`, { capture: made.id }),
    });
    return { ...arrived, conflicts };
  });
}

function requireRevertible(history: History, capture: CaptureRecord, work: CaptureRecord[]): void {
  const latestChange = work.findLast(({ changed }) => changed > 0);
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

async function requireChanged(workspace: Workspace, work: CaptureRecord[], paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const changed = await pathsChangedBy(workspace, work);
  const untouched = paths.find((named) => !changed.some((path) => isCoveredBy(new Set([named]), path)));
  if (untouched === undefined) return;
  throw new Failure(
    "not_found",
    `That did not change "${untouched}".`,
    "`forkpoint show` lists what it changed.",
  );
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

/** For each capture that ends a run of the work, its files without that run's changes to the named paths and hunks. */
async function withoutParts(
  workspace: Workspace,
  work: CaptureRecord[],
  { hunks, paths }: { hunks: string[]; paths: string[] },
): Promise<Map<CaptureRecord, Snapshot>> {
  const result = new Map<CaptureRecord, Snapshot>();
  const unfound = new Set(hunks);
  for (const { before, after } of runsOf(workspace.history, work)) {
    const changes: Pending =
      hunks.length > 0 ? await withAgentsChanges(workspace, new Map(), before, after) : new Map();
    const ids = [...changes.values()].flatMap((file) => reviewablesOf(file).map(idOf));
    const own = hunks.filter((hunk) => ids.some((id) => id.startsWith(hunk)));
    for (const hunk of own) unfound.delete(hunk);
    const { snapshot } = await withoutHunks(workspace, after, changes, hunksById(changes, own));
    result.set(after, await takePaths(workspace.objects, snapshot, before, paths));
  }
  const [unknown] = unfound;
  if (unknown === undefined) return result;
  throw new Failure(
    "not_found",
    `That has no hunk "${unknown}".`,
    "Give an id from `forkpoint bisect`. For one from `forkpoint review`, use `forkpoint reject`.",
  );
}

const PATHS_NAMED = 10;

/** `files` without what the captures changed, and with all later edits. A clash is a failure or gets markers, and is never a guess. */
export async function revertCaptures(
  { history, objects }: Workspace,
  files: Scan,
  captures: CaptureRecord[],
  { only, markers = false }: { only?: Map<CaptureRecord, Snapshot>; markers?: boolean } = {},
): Promise<{ to: Snapshot; kept: SkippedPath[]; conflicts: string[] }> {
  let result: Snapshot = files;
  const leftOutNow = new Map(files.skipped.map(({ path, reason }) => [path, reason]));
  const kept = new Map<string, SkippedPath>();
  const conflicts = new Set<string>();
  for (const { before: start, after: capture } of runsOf(history, captures).toReversed()) {
    const before = only?.get(capture) ?? start;
    const merged = await mergeSnapshots(
      objects,
      { base: capture, ours: result, theirs: before },
      { ours: "now", theirs: "reverted" },
    );
    // No capture has the present bytes of a path that is left out, so its change cannot be taken back.
    const { changes, skipped } = await differences(objects, before, capture);
    for (const skip of skipped) kept.set(skip.path, skip);
    for (const { path } of changes) {
      const reason = reasonCovering(leftOutNow, path);
      if (reason) kept.set(path, { path, reason });
    }
    for (const { path } of merged.conflicts) if (!kept.has(path)) conflicts.add(path);
    result = merged.snapshot;
  }
  const paths = [...conflicts];
  if (paths.length === 0 || markers) return { to: result, kept: [...kept.values()], conflicts: paths };
  const more = paths.length > PATHS_NAMED ? ` and ${paths.length - PATHS_NAMED} more` : "";
  throw new Failure(
    "conflict",
    `Later edits changed the same lines in ${paths.slice(0, PATHS_NAMED).join(", ")}${more}. Nothing was written.`,
    "Revert with `--conflicts markers` and resolve them, take back those edits first, or restore whole files from the capture before.",
  );
}
