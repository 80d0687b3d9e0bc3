import { isCoveredBy } from "../protocol/paths.ts";
import type { SkippedPath, Snapshot } from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import { readManifestNow } from "./manifest.ts";
import { countChanges, diffTrees, entryAt, type TreeChange } from "./trees.ts";

/** What changed as a person sees it: a file that `to` left out, as by a new ignore rule, was not deleted. */

type Objects = Pick<ObjectStore, "readTree" | "readBlobNow">;

interface Differences {
  changes: TreeChange[];
  /** What `to` left out of the files that `from` has. */
  skipped: SkippedPath[];
}

export function differences(objects: Objects, from: Snapshot | undefined, to: Snapshot): Differences {
  const all = diffTrees(objects, from?.tree ?? null, to.tree);
  if (!from || all.every(({ after }) => after)) return { changes: all, skipped: [] };
  const skipped = leftOutBy(objects, to);
  const paths = pathsOf(skipped);
  return {
    changes: all.filter(({ path, after }) => after || !isCoveredBy(paths, path)),
    skipped: skipped.filter(({ path }) => entryAt(objects, from.tree, path)),
  };
}

export function countDifferences(objects: Objects, from: Snapshot | undefined, to: Snapshot): number {
  let paths: Set<string> | undefined;
  const isChange = ({ path, after }: TreeChange): boolean =>
    after !== undefined || !isCoveredBy((paths ??= pathsOf(leftOutBy(objects, to))), path);
  return countChanges(objects, from?.tree ?? null, to.tree, isChange);
}

function leftOutBy(objects: Objects, { manifest }: Snapshot): SkippedPath[] {
  return readManifestNow(objects, manifest).skipped.filter(({ reason }) => reason !== "vanished");
}

function pathsOf(skipped: SkippedPath[]): Set<string> {
  return new Set(skipped.map(({ path }) => path));
}
