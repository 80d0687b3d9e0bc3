import { chmodSync, lstatSync, mkdirSync, rmdirSync } from "node:fs";
import { systemCode } from "../protocol/errors.ts";
import { listFolder } from "./listing.ts";
import { type Manifest, READABLE_BY_OTHERS } from "./manifest.ts";
import { childPath, foldersAbove, locate } from "./paths.ts";
import { statsOf } from "./read-file.ts";

/** A checkout's work on folders. Nothing here follows a link or removes a file. */
export class Folders {
  /** The folders whose entries have changed. */
  readonly changed = new Set<string>();
  private readonly made = new Set<string>();

  constructor(
    private readonly root: string,
    private readonly modes: Manifest["modes"],
  ) {}

  /** Whether real folders lead to `path`. Where one is missing, or is a file or a link, nothing is at `path`. */
  leadTo(path: string): boolean {
    return [...foldersAbove(path)].reverse().every((folder) => this.statsOf(folder)?.isDirectory());
  }

  /** False when a file or a link stands where a folder is needed. */
  makeWayTo(path: string): boolean {
    let parent = "";
    for (const folder of [...foldersAbove(path)].reverse()) {
      const stats = this.statsOf(folder);
      if (stats && !stats.isDirectory()) return false;
      if (!stats) {
        mkdirSync(locate(this.root, folder), { mode: (this.modes[folder] ?? 0o777) | OWNER });
        this.made.add(folder);
        this.changed.add(parent);
      }
      parent = folder;
    }
    return true;
  }

  /** Removes the folders above these paths that are empty now, except those that are still needed. */
  removeEmptied(paths: string[], needed: ReadonlySet<string>): void {
    const folders = new Set(paths.flatMap((path) => [...foldersAbove(path)]));
    for (const folder of [...folders].sort((one, other) => other.length - one.length)) {
      if (!needed.has(folder) && this.leadTo(folder)) this.removeIfEmpty(folder);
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
    return hollow(folder)?.every((path) => this.removeIfEmpty(path)) ?? false;
  }

  /** Closes folders that are to be private, before anything is written into them. */
  conceal(folders: string[]): void {
    for (const folder of folders) {
      const mode = this.modes[folder];
      if (mode !== undefined) this.setMode(folder, () => mode | OWNER);
    }
  }

  /** Gives these folders, and those that were made, the modes of the target. Returns the ones that refused. */
  finish(folders: string[]): string[] {
    return [...new Set([...folders, ...this.made])]
      .sort((one, other) => other.length - one.length)
      .filter(
        (folder) => !this.setMode(folder, (mode) => this.modes[folder] ?? mode | READABLE_BY_OTHERS | 0o011),
      );
  }

  private setMode(folder: string, wanted: (mode: number) => number): boolean {
    try {
      const stats = this.leadTo(folder) ? this.statsOf(folder) : undefined;
      if (!stats?.isDirectory()) return true;
      const mode = stats.mode & 0o777;
      if (wanted(mode) !== mode) chmodSync(locate(this.root, folder), (stats.mode & 0o7000) | wanted(mode));
      return true;
    } catch {
      return false;
    }
  }

  private removeIfEmpty(folder: string): boolean {
    if (!statsOf(locate(this.root, folder))?.isDirectory()) return false;
    try {
      rmdirSync(locate(this.root, folder));
    } catch (error) {
      if (systemCode(error) === undefined) throw error;
      return false;
    }
    this.changed.delete(folder);
    this.changed.add(foldersAbove(folder).next().value ?? "");
    return true;
  }

  private statsOf(folder: string): ReturnType<typeof statsOf> {
    return lstatSync(locate(this.root, folder), { throwIfNoEntry: false });
  }
}

const OWNER = 0o700;
