import { constants } from "node:fs";
import type { ObjectId, SkippedPath, SkipReason } from "../protocol/snapshot.ts";
import type { Mode, TreeEntry } from "../store/objects.ts";
import type { Enclosure, IgnoreScope } from "./ignore-scope.ts";
import { type Manifest, privateMode } from "./manifest.ts";
import { byPath, childPath, splitPath } from "./paths.ts";
import type { FileState, Stamp } from "./read-file.ts";

export class FolderNode {
  readonly entries = new Map<string, FolderNode | FileState | SkipReason>();
  /** The names that git's rules match, whose fate hangs on its index. */
  readonly matched = new Set<string>();
  enclosure: Enclosure | undefined;
  scope: IgnoreScope | undefined;
  mode = 0o777;
  /** While the folder has this stamp, it has these entries. */
  stamp: Stamp | undefined;
  /** Null when no file is in it, and undefined when something in it has changed since it was stored. */
  tree: ObjectId | null | undefined;

  constructor(
    readonly path: string,
    readonly parent: FolderNode | undefined,
  ) {}
}

const MAX_CHANGED = 1000;

/** What the directory held when each path was last looked at. A change costs only the folders above it. */
export class Inventory {
  readonly root = new FolderNode("", undefined);
  readonly folders = new Map([["", this.root]]);
  /** The folders that hold a `.git`, and the root. */
  readonly repositories = new Set([this.root]);
  /** Paths that can change with no event: files with another hard link, and what was not read. */
  readonly unwatchable = new Set<string>();
  /** The files and folders that are not as in the last baseline. It stops growing once a new one is due. */
  readonly changed = new Set<string>();
  fileCount = 0;
  readonly #skips = new Map<string, SkipReason>();
  readonly #modes = new Map<string, number>();
  #cachedManifest: Manifest | undefined;

  constructor(private readonly onFolderGone: (path: string) => void) {}

  /** The same object for as long as nothing in it has changed. */
  get manifest(): Manifest {
    this.#cachedManifest ??= {
      skipped: Array.from(this.#skips, ([path, reason]): SkippedPath => ({ path, reason })).sort(byPath),
      modes: Object.fromEntries(this.#modes),
    };
    return this.#cachedManifest;
  }

  fileAt(path: string): FileState | undefined {
    const { folder, name } = splitPath(path);
    const entry = this.folders.get(folder)?.entries.get(name);
    return isFile(entry) ? entry : undefined;
  }

  get hasOutgrownBaseline(): boolean {
    return this.changed.size > MAX_CHANGED;
  }

  skipAt(path: string): SkipReason | undefined {
    return this.#skips.get(path);
  }

  *files(): Generator<[path: string, state: FileState]> {
    for (const folder of this.folders.values()) {
      for (const [name, entry] of folder.entries)
        if (isFile(entry)) yield [childPath(folder.path, name), entry];
    }
  }

  setFile(folder: FolderNode, name: string, state: FileState): void {
    const old = folder.entries.get(name);
    if (!isFile(old)) {
      this.remove(folder, name);
      this.fileCount++;
    }
    folder.entries.set(name, state);
    if (old !== state && !this.hasOutgrownBaseline) this.#noteChange(childPath(folder.path, name));
    if (isFile(old) && old.id === state.id && old.mode === state.mode) return;
    const mode = treeModeOf(state.mode) === "symlink" ? undefined : privateMode(state.mode);
    if (mode !== undefined || isFile(old)) this.#note(this.#modes, childPath(folder.path, name), mode);
    markStale(folder);
  }

  setSkipped(folder: FolderNode, name: string, reason: SkipReason): void {
    if (folder.entries.get(name) === reason) return;
    this.remove(folder, name);
    folder.entries.set(name, reason);
    this.#noteSkip(childPath(folder.path, name), reason);
  }

  ensureFolder(parent: FolderNode, name: string): FolderNode {
    const old = parent.entries.get(name);
    if (old instanceof FolderNode) return old;
    this.remove(parent, name);
    const folder = new FolderNode(childPath(parent.path, name), parent);
    parent.entries.set(name, folder);
    this.folders.set(folder.path, folder);
    this.#noteChange(folder.path);
    markStale(parent);
    return folder;
  }

  setListed(folder: FolderNode, mode: number, stamp: Stamp | undefined): void {
    if (stamp?.ctimeMs !== folder.stamp?.ctimeMs) this.#noteChange(folder.path);
    folder.stamp = stamp;
    this.#noteSkip(folder.path, undefined);
    if (mode !== folder.mode) markStale(folder);
    folder.mode = mode;
  }

  /** The folder itself stays, and stays watched, since a change inside it can end the reason. */
  setUnlisted(folder: FolderNode, reason: SkipReason): void {
    for (const name of folder.entries.keys()) this.remove(folder, name);
    folder.scope = folder.stamp = undefined;
    this.#noteChange(folder.path);
    this.repositories.delete(folder);
    this.#noteSkip(folder.path, reason);
  }

  remove(folder: FolderNode, name: string): void {
    const old = folder.entries.get(name);
    if (old === undefined) return;
    const path = childPath(folder.path, name);
    if (old instanceof FolderNode) {
      for (const inner of old.entries.keys()) this.remove(old, inner);
      this.folders.delete(path);
      this.repositories.delete(old);
      this.onFolderGone(path);
    }
    if (isFile(old)) this.fileCount--;
    if (typeof old !== "string") markStale(folder);
    folder.entries.delete(name);
    this.#noteSkip(path, undefined);
    this.#note(this.#modes, path, undefined);
  }

  /** The folders whose trees are to be stored, each after those inside it. */
  staleFolders(folder = this.root, stale: FolderNode[] = []): FolderNode[] {
    if (folder.tree !== undefined) return stale;
    for (const entry of folder.entries.values())
      if (entry instanceof FolderNode) this.staleFolders(entry, stale);
    stale.push(folder);
    return stale;
  }

  setTree(folder: FolderNode, tree: ObjectId | null): void {
    folder.tree = tree;
    if (folder.parent)
      this.#note(this.#modes, folder.path, tree === null ? undefined : privateMode(folder.mode));
  }

  #noteChange(path: string): void {
    if (!this.hasOutgrownBaseline) this.changed.add(path);
  }

  #noteSkip(path: string, reason: SkipReason | undefined): void {
    this.#note(this.#skips, path, reason);
    if (reason === "unreadable" || reason === "vanished" || reason === "deferred") this.unwatchable.add(path);
    else this.unwatchable.delete(path);
  }

  #note<Value>(facts: Map<string, Value>, path: string, value: Value | undefined): void {
    if (facts.get(path) === value) return;
    if (value === undefined) facts.delete(path);
    else facts.set(path, value);
    this.#cachedManifest = undefined;
  }
}

/** The trees of the folders inside it must be stored already. */
export function treeEntriesOf(folder: FolderNode): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (const [name, entry] of folder.entries) {
    if (isFile(entry)) entries.push({ name, mode: treeModeOf(entry.mode), id: entry.id });
    else if (entry instanceof FolderNode && entry.tree) entries.push({ name, mode: "tree", id: entry.tree });
  }
  return entries;
}

export function treeModeOf(mode: number): Exclude<Mode, "tree"> {
  if ((mode & constants.S_IFMT) === constants.S_IFLNK) return "symlink";
  return mode & 0o100 ? "executable" : "file";
}

function isFile(entry: FolderNode | FileState | SkipReason | undefined): entry is FileState {
  return typeof entry === "object" && !(entry instanceof FolderNode);
}

export function markStale(start: FolderNode): void {
  for (let folder: FolderNode | undefined = start; folder; folder = folder.parent) folder.tree = undefined;
}
