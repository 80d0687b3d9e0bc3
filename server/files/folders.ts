import { chmodSync, lstatSync, mkdirSync, rmdirSync, type Stats } from "node:fs";
import { filterPaced, pace } from "../base/pace.ts";
import { syncDirectory } from "../store/durable.ts";
import { listFolder } from "./listing.ts";
import type { Manifest } from "./manifest.ts";
import { childPath, foldersAbove, foldersHolding, locate, splitPath } from "./paths.ts";
import { statsOf } from "./read-file.ts";

/** A checkout's work on folders. Nothing here follows a link or removes a file. */
export class Folders {
  /** The folders whose entries have changed. */
  readonly #changed = new Set<string>();
  readonly #made = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly modes: Manifest["modes"],
  ) {}

  /** Whether real folders lead to `path`. Where one is missing, or is a file or a link, nothing is at `path`. */
  leadTo(path: string): boolean {
    return outermostFirst(path).every((folder) => lstatSync(this.#locate(folder), IF_THERE)?.isDirectory());
  }

  /** The same, but false instead of an error where a folder cannot be looked into. */
  surelyLeadTo(path: string): boolean {
    return outermostFirst(path).every((folder) => statsOf(this.#locate(folder))?.isDirectory());
  }

  /** False when a file or a link stands where a folder is needed. */
  makeWayTo(path: string): boolean {
    for (const folder of outermostFirst(path)) {
      const stats = lstatSync(this.#locate(folder), IF_THERE);
      if (stats?.isDirectory()) continue;
      if (stats) return false;
      mkdirSync(this.#locate(folder), { mode: (this.modes[folder] ?? 0o777) | OWNER });
      this.#made.add(folder);
      this.noteChange(folder);
    }
    return true;
  }

  /** The entry at `path` was added, replaced or removed. */
  noteChange(path: string): void {
    this.#changed.add(splitPath(path).folder);
  }

  /** Removes the folders above these paths that are empty now, except those that are still needed. */
  async removeEmptied(paths: string[], needed: ReadonlySet<string>): Promise<void> {
    for (const folder of innermostFirst(foldersHolding(paths))) {
      await pace();
      if (!needed.has(folder)) this.#removeIfEmpty(folder);
    }
  }

  /** Empty folders are not captured, so they give way to a file. False when anything else is inside. */
  removeHollow(folder: string): boolean {
    const hollow = (path: string): string[] | undefined => {
      const listing = listFolder(this.root, path);
      if (typeof listing === "string") return undefined;
      const inner = Array.from(listing.kinds.keys(), (name) => hollow(childPath(path, name)));
      return inner.every((folders) => folders !== undefined) ? [...inner.flat(), path] : undefined;
    };
    return hollow(folder)?.every((path) => this.#removeIfEmpty(path)) ?? false;
  }

  /** Closes folders that are to be private, before anything is written into them. */
  conceal(folders: string[]): void {
    for (const folder of folders) {
      const mode = this.modes[folder];
      if (mode !== undefined) this.#setMode(folder, () => mode | OWNER);
    }
  }

  /** Gives these folders, and those that were made, the modes of the target. Returns the ones that refused. */
  finish(folders: string[]): Promise<string[]> {
    return filterPaced(
      innermostFirst(new Set([...folders, ...this.#made])),
      (folder) => !this.#setMode(folder, (mode) => this.modes[folder] ?? mode | PUBLIC),
    );
  }

  /** Makes the changes of names durable, where the file system can: the files' bytes are safe without it. */
  async sync(): Promise<void> {
    const folders = [...this.#changed];
    for (let at = 0; at < folders.length; at += SYNCS_AT_ONCE) {
      const group = folders.slice(at, at + SYNCS_AT_ONCE);
      await Promise.allSettled(group.map((folder) => syncDirectory(this.#locate(folder))));
    }
  }

  #setMode(folder: string, wanted: (mode: number) => number): boolean {
    const stats = this.#realFolder(folder);
    if (!stats) return true;
    const mode = (stats.mode & SPECIAL_BITS) | wanted(stats.mode & 0o777);
    return mode === (stats.mode & 0o7777) || succeeds(() => chmodSync(this.#locate(folder), mode));
  }

  #removeIfEmpty(folder: string): boolean {
    if (!this.#realFolder(folder) || !succeeds(() => rmdirSync(this.#locate(folder)))) return false;
    this.#changed.delete(folder);
    this.noteChange(folder);
    return true;
  }

  #realFolder(folder: string): Stats | undefined {
    const stats = this.surelyLeadTo(folder) ? statsOf(this.#locate(folder)) : undefined;
    return stats?.isDirectory() ? stats : undefined;
  }

  #locate(folder: string): string | Buffer {
    return locate(this.root, folder);
  }
}

const OWNER = 0o700;
const PUBLIC = 0o755;
const SPECIAL_BITS = 0o7000;
const SYNCS_AT_ONCE = 64;
const IF_THERE = { throwIfNoEntry: false } as const;

function outermostFirst(path: string): string[] {
  return [...foldersAbove(path)].reverse();
}

function innermostFirst(folders: Iterable<string>): string[] {
  return [...folders].sort((one, other) => other.length - one.length);
}

function succeeds(call: () => void): boolean {
  try {
    call();
    return true;
  } catch {
    return false;
  }
}
