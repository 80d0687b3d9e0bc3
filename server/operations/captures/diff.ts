import { differences, patchOf } from "../../files/differences.ts";
import type { TreeChange } from "../../files/trees.ts";
import { baselineOf } from "../../history/lineage.ts";
import { findCapture, findTarget, tipOf } from "../../history/lookup.ts";
import type { Diff } from "../../protocol/operations/captures.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { workBetween } from "./own-work.ts";

/** The id is empty for the time before the first capture, and for the folder's pending edits. */
type Side = Snapshot & { id: string };

export async function diff(context: Context, params: Parsed<"diff">): Promise<Diff> {
  const [from, to] = await sidesOf(context, params);
  const { changes, skipped } = await differences(context.workspace.objects, from, to);
  const paths = new Set(params.paths);
  const isWanted = ({ path }: { path: string }): boolean => paths.size === 0 || isCoveredBy(paths, path);
  return {
    from: from?.id ?? "",
    to: to.id,
    files: await describeChanges(context, changes.filter(isWanted), params.patch),
    skipped: skipped.filter(isWanted),
  };
}

export async function describeChanges(
  { workspace, signal }: Context,
  changes: TreeChange[],
  withPatch: boolean | undefined,
): Promise<Diff["files"]> {
  const files: Diff["files"] = [];
  for (const change of changes) {
    signal.throwIfAborted();
    files.push({
      path: change.path,
      status: change.status,
      patch: withPatch ? await patchOf(workspace.objects, change) : undefined,
    });
  }
  return files;
}

async function sidesOf(
  { workspace, signal }: Context,
  { from, to }: Parsed<"diff">,
): Promise<[Side | undefined, Side]> {
  const { history } = workspace;
  if (to !== undefined) return [findCapture(history, from), findCapture(history, to)];
  if (from === undefined) {
    return workspace.lock(async (folder) => {
      const { tree, manifest } = await folder.scan(signal);
      return [history.present, { id: "", tree, manifest }];
    });
  }
  const target = findTarget(history, from);
  if (target.type === "capture") return [baselineOf(history, target.capture), target.capture];
  const tip = tipOf(history, target.thread);
  const base = history.capture(target.thread.base) ?? history.captures[0] ?? tip;
  const { before, after } = await workBetween(workspace, base, tip);
  return [
    { id: base.id, tree: before, manifest: null },
    { ...tip, tree: after },
  ];
}
