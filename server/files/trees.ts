import type { FileChange, ObjectId } from "../protocol/snapshot.ts";
import type { Mode, ObjectStore, TreeEntry } from "../store/objects.ts";
import { byPath, childPath } from "./paths.ts";

export interface FileVersion {
  id: ObjectId;
  mode: Exclude<Mode, "tree">;
}

export interface TreeChange extends FileChange {
  before?: FileVersion;
  after?: FileVersion;
}

export type TreeReader = Pick<ObjectStore, "readTree">;

/** The files that differ, in order of their paths. Subtrees that are the same are not read. */
export function diffTrees(objects: TreeReader, from: ObjectId | null, to: ObjectId): TreeChange[] {
  const changes: TreeChange[] = [];
  const compare = (folder: string, fromTree: ObjectId | undefined, toTree: ObjectId | undefined): void => {
    if (fromTree === toTree) return;
    const unmatched = entriesByName(objects, fromTree);
    for (const entry of toTree ? objects.readTree(toTree) : []) {
      const old = unmatched.get(entry.name);
      unmatched.delete(entry.name);
      if (old?.id !== entry.id || old.mode !== entry.mode)
        compareEntries(childPath(folder, entry.name), old, entry);
    }
    for (const old of unmatched.values()) compareEntries(childPath(folder, old.name), old, undefined);
  };
  const compareEntries = (path: string, old: TreeEntry | undefined, entry: TreeEntry | undefined): void => {
    const [before, after] = [versionOf(old), versionOf(entry)];
    if (before && after) changes.push({ path, status: "modified", before, after });
    else if (before) changes.push({ path, status: "deleted", before });
    else if (after) changes.push({ path, status: "added", after });
    compare(path, subtreeOf(old), subtreeOf(entry));
  };
  compare("", from ?? undefined, to);
  return changes.sort(byPath);
}

/** The file, link or folder at `path`. */
export function entryAt(objects: TreeReader, tree: ObjectId, path: string): TreeEntry | undefined {
  let entry: TreeEntry | undefined = { name: "", mode: "tree", id: tree };
  for (const name of path === "" ? [] : path.split("/")) {
    if (entry?.mode !== "tree") return undefined;
    entry = objects.readTree(entry.id).find((candidate) => candidate.name === name);
  }
  return entry;
}

/** Every file and link, in git's order. */
export function listFiles(objects: TreeReader, tree: ObjectId): (FileVersion & { path: string })[] {
  const list = (folder: string, id: ObjectId): (FileVersion & { path: string })[] =>
    objects.readTree(id).flatMap(({ name, mode, id }) => {
      const path = childPath(folder, name);
      return mode === "tree" ? list(path, id) : { path, id, mode };
    });
  return list("", tree);
}

type TreeEdits = ReadonlyMap<string, { id: ObjectId; mode: Mode } | null>;

/**
 * Stores the tree with entries set, or removed where the edit is null. What is set replaces a file or a
 * folder in its way, and a folder that is left empty goes.
 */
export function editTree(
  objects: Pick<ObjectStore, "readTree" | "putTree">,
  tree: ObjectId | null,
  edits: TreeEdits,
): ObjectId {
  const edit = (base: ObjectId | undefined, edits: TreeEdits): TreeEntry[] => {
    const entries = entriesByName(objects, base);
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
      const children = edit(subtree, innerEdits);
      if (children.length > 0) entries.set(name, { name, mode: "tree", id: objects.putTree(children) });
      else if (subtree) entries.delete(name);
    }
    return [...entries.values()];
  };
  return objects.putTree(edit(tree ?? undefined, edits));
}

export function versionOf(entry: TreeEntry | undefined): FileVersion | undefined {
  return entry && entry.mode !== "tree" ? { id: entry.id, mode: entry.mode } : undefined;
}

function subtreeOf(entry: TreeEntry | undefined): ObjectId | undefined {
  return entry?.mode === "tree" ? entry.id : undefined;
}

function entriesByName(objects: TreeReader, tree: ObjectId | undefined): Map<string, TreeEntry> {
  const entries = new Map<string, TreeEntry>();
  for (const entry of tree ? objects.readTree(tree) : []) entries.set(entry.name, entry);
  return entries;
}
