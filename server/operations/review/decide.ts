/** Keeping and undoing hunks. */

import { byPath } from "../../files/paths.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Decided } from "../../protocol/operations/review.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { count, inSentence } from "../../protocol/phrases.ts";
import type { FileHunks } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import { keep, type Pending, type PendingFile } from "../../review/pending-file.ts";
import type { Context } from "../../workspace/context.ts";
import { arrival } from "../../workspace/position.ts";
import { newOperation } from "../../workspace/records.ts";
import { hunksById, withoutHunks } from "../../workspace/review/changes.ts";
import { pendingInFolder } from "../../workspace/review/pending.ts";
import { changeFiles, prepareRewrite } from "../navigation/move-folder.ts";

type Choice = Parsed<"accept">;

export function accept({ workspace, signal }: Context, choice: Choice): Promise<Decided> {
  requireChoice(choice);
  return workspace.lock(async (folder) => {
    const { capture } = await folder.capturePending({ signal });
    const pending = await pendingInFolder(workspace, capture, capture.tree);
    const files = choose(pending, choice);
    const at = { capture: capture.id, thread: workspace.history.current.id, time: Date.now() };
    if (files.length > 0) await workspace.record(() => [{ type: "keep", ...at, files }]);
    return tally(pending, files);
  });
}

export function reject(
  context: Context,
  { reason, ...choice }: Parsed<"reject">,
): Promise<Decided & Arrival> {
  const { workspace } = context;
  requireChoice(choice);
  return workspace.lock(async (folder) => {
    const prepared = await prepareRewrite(context, folder);
    const { capture, saved, scan, unsaved } = prepared;
    const pending = await pendingInFolder(workspace, capture, scan.tree);
    const files = choose(pending, choice);
    const decided = tally(pending, files);
    if (files.length === 0) return { ...arrival(workspace, { saved }), ...decided };

    const paths = files.map(({ path }) => path);
    const { snapshot, blocked } = await withoutHunks(workspace, scan, pending, files);
    const leftOut = new Set(scan.skipped.map(({ path }) => path));
    blocked.push(...paths.filter((path) => isCoveredBy(leftOut, path)));
    const unwritable = [...blocked, ...paths.filter((path) => unsaved.includes(path))];
    if (unwritable.length > 0) {
      throw new Failure(
        "conflict",
        `Nothing was undone, since ${inSentence(unwritable)} cannot be written as things are.`,
        blocked.length > 0
          ? "Undo or move the file or folder that is in its place."
          : "Save or revert its unsaved text.",
      );
    }
    const what = `${count(decided.hunks, "hunk")} in ${inSentence(paths)}`;
    const arrived = await changeFiles(prepared, {
      to: snapshot,
      details: {
        kind: "revert",
        label: `Undo ${what}`,
        undone: { files, reason: reason?.trim() || undefined },
      },
      entry: (made) => newOperation("reject", `reject ${what}`, { capture: made.id }),
    });
    return { ...arrived, ...decided };
  });
}

function requireChoice({ hunks = [], paths = [], all }: Choice): void {
  if (all || hunks.length + paths.length > 0) return;
  throw new Failure(
    "invalid_argument",
    "No hunk was named.",
    "Give hunks' ids from `forkpoint review`, --path or --all.",
  );
}

function choose(pending: Pending, { hunks = [], paths = [], all }: Choice): FileHunks[] {
  const files = [...pending.keys()];
  const idle = paths.find((named) => !files.some((path) => isCoveredBy(new Set([named]), path)));
  if (idle !== undefined)
    throw new Failure(
      "not_found",
      `"${idle}" has no pending hunk.`,
      "`forkpoint review` lists those that there are.",
    );
  const named = new Set(paths);
  const whole = new Set(files.filter((path) => all || isCoveredBy(named, path)));
  const others = hunksById(pending, hunks).filter(({ path }) => !whole.has(path));
  return [...Array.from(whole, (path) => ({ path })), ...others].sort(byPath);
}

function tally(pending: Pending, chosen: FileHunks[]): Decided {
  const size = (file: PendingFile | undefined): number => (file?.whole ? 1 : (file?.hunks.length ?? 0));
  let [total, hunks] = [0, 0];
  for (const file of pending.values()) total += size(file);
  for (const { path, ranges } of chosen) {
    const file = pending.get(path);
    if (file) hunks += size(file) - size(keep(file, ranges));
  }
  return { hunks, pending: total - hunks };
}
