/** Paths here are relative to a directory and joined by `/`. The directory itself is "". */
import { systemPath } from "../protocol/path-bytes.ts";

export function childPath(folder: string, name: string): string {
  return folder === "" ? name : `${folder}/${name}`;
}

export function splitPath(path: string): { folder: string; name: string } {
  const slash = path.lastIndexOf("/");
  return { folder: path.slice(0, Math.max(0, slash)), name: path.slice(slash + 1) };
}

/** The folders that hold `path`, nearest first, without the directory itself. */
export function* foldersAbove(path: string): Generator<string> {
  for (let end = path.lastIndexOf("/"); end > 0; end = path.lastIndexOf("/", end - 1)) {
    yield path.slice(0, end);
  }
}

/** The folders that hold any of these paths. */
export function foldersHolding(paths: readonly string[]): Set<string> {
  const folders = new Set<string>();
  for (const path of paths) {
    for (const folder of foldersAbove(path)) {
      if (folders.has(folder)) break;
      folders.add(folder);
    }
  }
  return folders;
}

/** Where `path` is, in the form that `node:fs` takes. */
export function locate(root: string, path: string): string | Buffer {
  return systemPath(path === "" ? root : `${root}/${path}`);
}

export function byPath(one: { path: string }, other: { path: string }): number {
  return one.path < other.path ? -1 : Number(one.path > other.path);
}

const JOURNALS = ["-wal", "-shm", "-journal", ".wal"];

/** The database that a journal of SQLite or DuckDB belongs to. Any other path is its own. */
export function databaseOf(path: string): string {
  const ending = JOURNALS.find((each) => path.endsWith(each) && !`/${path}`.endsWith(`/${each}`));
  return ending ? path.slice(0, -ending.length) : path;
}

/** A path with the paths that would belong with it, if it is a database or a journal. */
export function withJournals(path: string): string[] {
  const database = databaseOf(path);
  return [database, ...JOURNALS.map((ending) => database + ending)];
}
