import { filterPaced } from "../base/pace.ts";
import {
  isRoutine,
  type ObjectId,
  type SkippedPath,
  type SkipReason,
  type Snapshot,
} from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import { nameRefusal } from "./git-refusals.ts";
import { type Manifest, readManifest } from "./manifest.ts";
import { byPath, databaseOf, foldersAbove, foldersHolding, splitPath } from "./paths.ts";
import type { Policy } from "./policy.ts";
import { diffTrees, entryAt, fileAt, type TreeChange } from "./trees.ts";

/** The way from one snapshot to another, for a directory that holds the first. */
export interface Plan {
  /** In order of their paths. */
  changes: TreeChange[];
  /** What stays as it is, although the target has it otherwise or does not have it. */
  kept: SkippedPath[];
  /** The target's private modes. */
  modes: Manifest["modes"];
  /** The folders that become private, stop being so, or change their private mode. */
  remodedFolders: string[];
  from: Snapshot;
  to: Snapshot;
}

export async function makePlan(
  objects: ObjectStore,
  policy: Policy,
  { from, to, leave }: { from: Snapshot; to: Snapshot; leave: readonly string[] },
): Promise<Plan> {
  const source = await readManifest(objects, from.manifest);
  const target = to.manifest === from.manifest ? source : await readManifest(objects, to.manifest);
  // What vanished during the scan is not there to be left alone.
  const present = source.skipped.filter(({ reason }) => reason !== "vanished");
  const leftAlone = new Map<string, SkipReason>([
    ...present.map(({ path, reason }) => [path, reason] as const),
    ...leave.map((path) => [path, "unsaved"] as const),
  ]);
  const leftOutByTarget = new Map(target.skipped.map(({ path }) => [path, "left_out_by_target"] as const));
  const checkouts = newCheckouts(source, leftOutByTarget);
  const liveDatabases = new Set([...leftAlone.keys()].map(databaseOf));
  const partialDatabases = new Set([...leftOutByTarget.keys()].map(databaseOf));
  const remoded = source === target ? [] : pathsWithOtherModes(source, target);

  const kept = new Map(present.filter((skip) => !isRoutine(skip)).map((skip) => [skip.path, skip]));
  const isFree = ({ path, status }: Pick<TreeChange, "path" | "status">): boolean => {
    const checkout = checkouts.find((folder) => path.startsWith(`${folder}/`));
    if (checkout !== undefined) {
      kept.set(checkout, { path: checkout, reason: "checkout" });
      return false;
    }
    const database = databaseOf(path);
    const wouldTear = liveDatabases.has(database) || (status !== "added" && partialDatabases.has(database));
    const reason =
      reasonCovering(leftAlone, path) ??
      policy.forbidden(path) ??
      (status === "deleted" ? reasonCovering(leftOutByTarget, path) : undefined) ??
      (wouldTear ? "journal" : undefined);
    if (reason) kept.set(path, { path, reason });
    return reason === undefined;
  };
  const free = await filterPaced(
    [...(await diffTrees(objects, from.tree, to.tree)), ...modeChanges(objects, from, to, remoded)],
    isFree,
  );

  const staying = free.some(({ status }) => status === "added") ? [...leftAlone.keys(), ...kept.keys()] : [];
  const occupied = foldersHolding(staying);
  const changes = await filterPaced(free, ({ path, status }) => {
    const blocked = status === "added" && (occupied.has(path) || liesUnder(kept, path));
    if (blocked) kept.set(path, { path, reason: "blocked" });
    return !blocked;
  });
  const isFolder = (tree: ObjectId, path: string): boolean => entryAt(objects, tree, path)?.mode === "tree";
  const remodedFolders = remoded.filter((path) => {
    if (!isFolder(to.tree, path) || reasonCovering(leftAlone, path) || policy.forbidden(path)) return false;
    // A folder's mode also guards what is left alone inside it, which the target knows nothing of.
    const opens = (target.modes[path] ?? OTHERS) & ~(source.modes[path] ?? OTHERS) & OTHERS;
    const guards =
      opens !== 0 && [...leftAlone.keys(), ...kept.keys()].some((inner) => inner.startsWith(`${path}/`));
    if (guards) kept.set(path, { path, reason: "private" });
    return !guards;
  });
  return {
    changes: changes.sort(byPath),
    kept: [...kept.values()].sort(byPath),
    modes: target.modes,
    remodedFolders,
    from: { tree: from.tree, manifest: from.manifest },
    to: { tree: to.tree, manifest: to.manifest },
  };
}

/** The repositories inside the directory that came after the target. Deleting their files would leave bare shells. */
function newCheckouts(source: Manifest, leftOutByTarget: ReadonlyMap<string, SkipReason>): string[] {
  return source.skipped
    .filter(({ path, reason }) => reason === "repository" && !leftOutByTarget.has(path))
    .map(({ path }) => splitPath(path))
    .filter(({ folder, name }) => folder !== "" && nameRefusal(name, "folder") === "repository")
    .map(({ folder }) => folder);
}

/** The permissions of the group and of everyone else. */
const OTHERS = 0o077;

export function reasonCovering(
  reasons: ReadonlyMap<string, SkipReason>,
  path: string,
): SkipReason | undefined {
  if (reasons.size === 0) return undefined;
  return [path, ...foldersAbove(path)].map((covering) => reasons.get(covering)).find(Boolean);
}

/** Whether a file stays where `path` needs a folder. */
function liesUnder(kept: ReadonlyMap<string, SkippedPath>, path: string): boolean {
  return kept.size > 0 && [...foldersAbove(path)].some((folder) => kept.has(folder));
}

function pathsWithOtherModes(source: Manifest, target: Manifest): string[] {
  const paths = new Set([...Object.keys(source.modes), ...Object.keys(target.modes)]);
  return [...paths].filter((path) => source.modes[path] !== target.modes[path]);
}

/** Files that differ in their private mode alone, which their trees do not show. */
function modeChanges(objects: ObjectStore, from: Snapshot, to: Snapshot, paths: string[]): TreeChange[] {
  return paths.flatMap((path) => {
    const before = fileAt(objects, from.tree, path);
    const after = before && fileAt(objects, to.tree, path);
    const same = after && before.id === after.id && before.mode === after.mode;
    return same ? [{ path, status: "modified" as const, before, after }] : [];
  });
}
