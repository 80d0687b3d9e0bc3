import { type Dirent, lstatSync, readdirSync, type Stats } from "node:fs";
import { join, resolve } from "node:path";
import { decodePath, systemPath } from "../protocol/path-bytes.ts";
import type { SkipReason } from "../protocol/snapshot.ts";
import type { EntryKind } from "./git-refusals.ts";
import { childPath, locate } from "./paths.ts";
import type { Stamp } from "./read-file.ts";
import { isRacy, readEntry, skipReasonOf, stampOf, statsOf } from "./read-file.ts";

export interface Listing {
  mode: number;
  /** Set if the folder is sure to have these entries for as long as it has this stamp. */
  stamp?: Stamp;
  kinds: Map<string, EntryKind>;
}

/** The entries of a folder, or why none of them is captured. */
export function listFolder(root: string, folder: string): Listing | SkipReason {
  try {
    const location = locate(root, folder);
    const began = Date.now();
    const stats = lstatSync(location);
    if (!stats.isDirectory()) return "vanished";
    const kinds = readKinds(location);
    // A listing on Windows takes every reparse point for a link, such as each file and folder in OneDrive.
    for (const [name, kind] of kinds) {
      const link = kind === "link" && statsOf(locate(root, childPath(folder, name)));
      if (link) kinds.set(name, kindOf(link));
    }
    if (folder !== "" && kinds.get(".git") === "file" && isLinkedWorktree(root, folder)) return "worktree";
    if (isGitDirectory(root, folder, kinds)) return "repository";
    // FAT and some network disks do not stamp a folder when its entries change. Their times are whole hundredths of a second.
    const isTrusted = stats.ctimeMs % 10 !== 0 && !isRacy(stats, began);
    return { mode: stats.mode, kinds, stamp: isTrusted ? stampOf(stats) : undefined };
  } catch (error) {
    return skipReasonOf(error);
  }
}

/** The regular files at or under an absolute path. It follows no link, and passes over what cannot be listed. */
export function* filesUnder(path: string): Generator<string> {
  const stats = statsOf(systemPath(path));
  if (stats?.isFile()) yield path;
  const listing = stats?.isDirectory() ? listFolder(path, "") : "special";
  if (typeof listing !== "string")
    for (const name of listing.kinds.keys()) yield* filesUnder(join(path, name));
}

export function kindOf(entry: Dirent<string | Buffer> | Stats): EntryKind {
  if (entry.isFile()) return "file";
  if (entry.isDirectory()) return "folder";
  return entry.isSymbolicLink() ? "link" : "special";
}

const HEAD_MAX_BYTES = 4096;

function readKinds(location: string | Buffer): Map<string, EntryKind> {
  const entries = readdirSync(location, { withFileTypes: true });
  if (!entries.some(({ name }) => name.includes("\ufffd"))) {
    return new Map(entries.map((entry) => [entry.name, kindOf(entry)]));
  }
  const raw = readdirSync(location, { withFileTypes: true, encoding: "buffer" });
  return new Map(raw.map((entry) => [decodePath(entry.name), kindOf(entry)]));
}

/** Git knows its directories by what is in them, whatever they are called. */
function isGitDirectory(root: string, folder: string, kinds: Map<string, EntryKind>): boolean {
  if (!kinds.has("HEAD")) return false;
  if (!kinds.has("commondir") && !(kinds.has("objects") && kinds.has("refs"))) return false;
  const head = readEntry(locate(root, childPath(folder, "HEAD")), HEAD_MAX_BYTES);
  return typeof head !== "string" && /^(ref:\s*)?refs\/|^[0-9a-f]{40}/i.test(head.bytes.toString("latin1"));
}

/** A submodule's `.git` file names a whole repository. A worktree's names a part of one, which has `commondir`. */
function isLinkedWorktree(root: string, folder: string): boolean {
  const file = readEntry(locate(root, childPath(folder, ".git")), HEAD_MAX_BYTES);
  const target = typeof file === "string" ? undefined : /^gitdir: (.+)/.exec(decodePath(file.bytes))?.[1];
  return (
    target !== undefined && statsOf(systemPath(resolve(root, folder, target, "commondir"))) !== undefined
  );
}
