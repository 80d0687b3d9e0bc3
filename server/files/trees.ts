import { pace } from "../base/pace.ts";
import type { FileChange, FileVersion, ObjectId } from "../protocol/snapshot.ts";
import { isLoss } from "../store/lost.ts";
import { findEntry, type Mode, type ObjectStore, type TreeEntry } from "../store/objects.ts";
import { byPath, childPath } from "./paths.ts";

export interface TreeChange extends FileChange {
  before?: FileVersion;
  after?: FileVersion;
}

export type TreeReader = Pick<ObjectStore, "readTree">;

/** The files that differ, in order of their paths. Subtrees that are the same are not read. */
export async function diffTrees(
  objects: TreeReader,
  from: ObjectId | null,
  to: ObjectId,
): Promise<TreeChange[]> {
  const changes: TreeChange[] = [];
  for (const change of changesBetween(objects, from, to)) {
    changes.push(change);
    if (changes.length % FILES_AT_ONCE === 0) await pace();
  }
  return changes.sort(byPath);
}

/** How many files a loop over two trees takes before it lets the host answer. */
export const FILES_AT_ONCE = 64;

/** The files that differ, one at a time, so that a caller need not hold them all. */
export function* changesBetween(
  objects: TreeReader,
  from: ObjectId | null,
  to: ObjectId,
): Generator<TreeChange> {
  const pending: [folder: string, from: ObjectId | undefined, to: ObjectId | undefined][] = [
    ["", from ?? undefined, to],
  ];
  for (let next; (next = pending.pop()); ) {
    const [folder, fromTree, toTree] = next;
    if (fromTree === toTree) continue;
    for (const [name, old, entry] of changedEntries(
      entriesOf(objects, fromTree),
      entriesOf(objects, toTree),
    )) {
      const [path, before, after] = [childPath(folder, name), versionOf(old), versionOf(entry)];
      if (before && after) yield { path, status: "modified", before, after };
      else if (before) yield { path, status: "deleted", before };
      else if (after) yield { path, status: "added", after };
      if (subtreeOf(old) ?? subtreeOf(entry)) pending.push([path, subtreeOf(old), subtreeOf(entry)]);
    }
  }
}

/** Takes a tree that damage took for an empty one, since a loss in the past must not stop the next capture. */
export function despiteLosses(objects: TreeReader): TreeReader {
  return {
    readTree(id) {
      try {
        return objects.readTree(id);
      } catch (error) {
        if (isLoss(error)) return [];
        throw error;
      }
    },
  };
}

/** The file, link or folder at `path`. */
export function entryAt(objects: TreeReader, tree: ObjectId, path: string): TreeEntry | undefined {
  let entry: TreeEntry | undefined = { name: "", mode: "tree", id: tree };
  for (const name of path === "" ? [] : path.split("/")) {
    if (entry?.mode !== "tree") return undefined;
    entry = findEntry(objects.readTree(entry.id), name);
  }
  return entry;
}

/** The file or link at `path`. */
export function fileAt(objects: TreeReader, tree: ObjectId, path: string): FileVersion | undefined {
  return versionOf(entryAt(objects, tree, path));
}

/** Changes as callers are told of them, without the ids of the contents. */
export function fileChanges(changes: readonly TreeChange[]): FileChange[] {
  return changes.map(({ path, status }) => ({ path, status }));
}

/** Every file and link, in order of their paths. */
export async function listFiles(
  objects: TreeReader,
  tree: ObjectId,
): Promise<(FileVersion & { path: string })[]> {
  return (await diffTrees(objects, null, tree)).flatMap(({ path, after }) =>
    after ? { path, ...after } : [],
  );
}

type TreeEdits = ReadonlyMap<string, { id: ObjectId; mode: Mode } | null>;

/**
 * Stores the tree with entries set, or removed where the edit is null. What is set replaces a file or a
 * folder in its way, and a folder that is left empty goes.
 */
export async function editTree(
  objects: Pick<ObjectStore, "readTree" | "putTree">,
  tree: ObjectId | null,
  edits: TreeEdits,
): Promise<ObjectId> {
  const edit = async (base: ObjectId | undefined, edits: TreeEdits): Promise<TreeEntry[]> => {
    await pace();
    const entries = byName(entriesOf(objects, base));
    const inner = new Map<string, Map<string, { id: ObjectId; mode: Mode } | null>>();
    for (const [path, version] of edits) {
      const slash = path.indexOf("/");
      const name = slash < 0 ? path : path.slice(0, slash);
      if (slash >= 0) inner.set(name, (inner.get(name) ?? new Map()).set(path.slice(slash + 1), version));
      else if (version) entries.set(name, { name, id: version.id, mode: version.mode });
      else entries.delete(name);
    }
    for (const [name, innerEdits] of inner) {
      const subtree = subtreeOf(entries.get(name));
      const children = await edit(subtree, innerEdits);
      if (children.length > 0) entries.set(name, { name, mode: "tree", id: objects.putTree(children) });
      else if (subtree) entries.delete(name);
    }
    return [...entries.values()];
  };
  return objects.putTree(await edit(tree ?? undefined, edits));
}

function versionOf(entry: TreeEntry | undefined): FileVersion | undefined {
  return entry && entry.mode !== "tree" ? { id: entry.id, mode: entry.mode } : undefined;
}

function* changedEntries(
  from: Entries,
  to: Entries,
): Generator<[name: string, old?: TreeEntry, entry?: TreeEntry]> {
  const [before, after] = withoutSharedEnds(from, to);
  const unmatched = byName(before);
  for (const entry of after) {
    const old = unmatched.get(entry.name);
    unmatched.delete(entry.name);
    if (old?.id !== entry.id || old.mode !== entry.mode) yield [entry.name, old, entry];
  }
  for (const old of unmatched.values()) yield [old.name, old];
}

function subtreeOf(entry: TreeEntry | undefined): ObjectId | undefined {
  return entry?.mode === "tree" ? entry.id : undefined;
}

/** Two versions of a folder mostly differ in one run of entries. */
function withoutSharedEnds(one: Entries, other: Entries): [Entries, Entries] {
  const same = (a?: TreeEntry, b?: TreeEntry): boolean =>
    a?.id === b?.id && a?.name === b?.name && a?.mode === b?.mode;
  const shortest = Math.min(one.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shortest && same(one[head], other[head])) head++;
  while (head + tail < shortest && same(one.at(-1 - tail), other.at(-1 - tail))) tail++;
  return [one.slice(head, one.length - tail), other.slice(head, other.length - tail)];
}

type Entries = readonly TreeEntry[];

function entriesOf(objects: TreeReader, tree: ObjectId | undefined): Entries {
  return tree ? objects.readTree(tree) : [];
}

function byName(entries: Entries): Map<string, TreeEntry> {
  return new Map(entries.map((entry) => [entry.name, entry]));
}
