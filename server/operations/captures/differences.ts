import { readManifest } from "../../files/manifest.ts";
import { diffTrees, entryAt, type TreeChange } from "../../files/trees.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { SkippedPath, Snapshot } from "../../protocol/snapshot.ts";
import type { ObjectStore } from "../../store/objects.ts";

interface Differences {
  changes: TreeChange[];
  /** What `to` left out of the files that `from` has. They are not among the changes, since nobody deleted them. */
  skipped: SkippedPath[];
}

export async function differences(
  objects: ObjectStore,
  from: Snapshot | undefined,
  to: Snapshot,
): Promise<Differences> {
  const all = diffTrees(objects, from?.tree ?? null, to.tree);
  if (all.every(({ after }) => after)) return { changes: all, skipped: [] };
  const { skipped } = await readManifest(objects, to.manifest);
  const paths = new Set(skipped.filter(({ reason }) => reason !== "vanished").map(({ path }) => path));
  return {
    changes: all.filter(({ path, after }) => after || !isCoveredBy(paths, path)),
    skipped: skipped.filter(({ path }) => from && paths.has(path) && entryAt(objects, from.tree, path)),
  };
}
