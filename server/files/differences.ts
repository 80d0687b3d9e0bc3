/** What changed as a person sees it: a file that `to` left out, as by a new ignore rule, was not deleted. */
import { structuredPatch } from "diff";
import { LRUCache } from "lru-cache";
import { filterPaced, pace } from "../base/pace.ts";
import { decodeText } from "../base/text.ts";
import { isCoveredBy } from "../protocol/paths.ts";
import type { SkippedPath, Snapshot } from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import { readManifestNow } from "./manifest.ts";
import {
  changesBetween,
  despiteLosses,
  diffTrees,
  entryAt,
  FILES_AT_ONCE,
  type TreeChange,
} from "./trees.ts";

type Objects = Pick<ObjectStore, "readTree" | "readBlobNow">;

interface Differences {
  changes: TreeChange[];
  /** What `to` left out of the files that `from` has. */
  skipped: SkippedPath[];
}

export async function differences(
  objects: Objects,
  from: Snapshot | undefined,
  to: Snapshot,
): Promise<Differences> {
  const all = await diffTrees(objects, from?.tree ?? null, to.tree);
  if (!from || all.every(({ after }) => after)) return { changes: all, skipped: [] };
  const skipped = leftOutBy(objects, to);
  const paths = pathsOf(skipped);
  return {
    changes: await filterPaced(all, ({ path, after }) => after || !isCoveredBy(paths, path)),
    skipped: await filterPaced(skipped, ({ path }) => entryAt(objects, from.tree, path)),
  };
}

/** The changes of {@link differences}, one at a time and in no order. */
export function* eachDifference(
  objects: Objects,
  from: Snapshot | undefined,
  to: Snapshot,
): Generator<TreeChange> {
  let leftOut: Set<string> | undefined;
  for (const change of changesBetween(objects, from?.tree ?? null, to.tree))
    if (change.after || !isCoveredBy((leftOut ??= pathsOf(leftOutBy(objects, to))), change.path))
      yield change;
}

/** The latest counts. The ids in a key decide its count, whichever store they are from. */
const counts = new LRUCache<string, number>({ max: 64 });

export async function countDifferences(
  objects: Objects,
  from: Snapshot | undefined,
  to: Snapshot,
): Promise<number> {
  let count = counts.get(keyOf(from, to));
  if (count !== undefined) return count;
  count = 0;
  for (const _ of eachDifference(objects, from, to)) if (++count % FILES_AT_ONCE === 0) await pace();
  counts.set(keyOf(from, to), count);
  return count;
}

/** Saves a first capture from reading back all the trees that it has just stored. */
export function rememberFileCount(snapshot: Snapshot, count: number): void {
  counts.set(keyOf(undefined, snapshot), count);
}

/** It holds the event loop, unless {@link countDifferences} was just asked the same. */
export function countDifferencesNow(objects: Objects, from: Snapshot | undefined, to: Snapshot): number {
  return counts.get(keyOf(from, to)) ?? [...eachDifference(objects, from, to)].length;
}

function keyOf(from: Snapshot | undefined, to: Snapshot): string {
  return `${from?.tree} ${to.tree} ${to.manifest}`;
}

function leftOutBy(objects: Objects, { manifest }: Snapshot): SkippedPath[] {
  return readManifestNow(objects, manifest).skipped.filter(({ reason }) => reason !== "vanished");
}

function pathsOf(skipped: SkippedPath[]): Set<string> {
  return new Set(skipped.map(({ path }) => path));
}

/** Past these, a patch is more than anyone reads, and slow to find. */
const MAX_BYTES = 2 * 1024 * 1024;
const MAX_CHANGED_LINES = 4000;

/** One file's change as unified-diff hunks for people to read, or a line that says why there are none. */
export async function patchOf(objects: ObjectStore, { before, after }: TreeChange): Promise<string> {
  if (before && after && before.id === after.id)
    return `Only its type changed, from ${before.mode} to ${after.mode}.\n`;
  const [from, to] = await Promise.all(
    [before, after].map(async (entry) => (entry ? asText(await objects.readBlob(entry.id)) : "")),
  );
  if (from === undefined || to === undefined) return "The file is binary or too large to show.\n";
  if (before && after && from === to) return "Only its encoding, or bytes that are not UTF-8, changed.\n";
  return patchBetween(from, to);
}

/** The hunks between two texts, which start at `firstLine` of their files. */
export function patchBetween(from: string, to: string, firstLine = { from: 1, to: 1 }): string {
  const maxEditLength = from && to ? MAX_CHANGED_LINES : Infinity;
  const patch = structuredPatch("", "", from, to, "", "", { context: 3, maxEditLength });
  if (!patch) return "Too many lines changed to show.\n";
  return patch.hunks
    .map(
      ({ oldStart, oldLines, newStart, newLines, lines }) =>
        `@@ -${range(oldStart + firstLine.from - 1, oldLines)} +${range(newStart + firstLine.to - 1, newLines)} @@\n${lines.join("\n")}\n`,
    )
    .join("");
}

function range(start: number, count: number): string {
  return `${count === 0 ? start - 1 : start},${count}`;
}

function asText(bytes: Buffer): string | undefined {
  return bytes.length > MAX_BYTES ? undefined : decodeText(bytes);
}

/** For differences that take a tree which damage has lost for an empty one. */
export function readableDespiteLosses(objects: Objects): Objects {
  return { ...despiteLosses(objects), readBlobNow: (id) => objects.readBlobNow(id) };
}
