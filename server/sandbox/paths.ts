import { lstatSync, realpathSync, type Stats } from "node:fs";
import { dirname, isAbsolute, relative, sep } from "node:path";

/** Whether `path` is `directory` or lies under it. */
export function isWithin(directory: string, path: string): boolean {
  const way = relative(directory, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** Undefined when nothing can be reached at `path`. */
export function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Whether the folder that would hold `path` exists, and is reached through no link. */
export function hasRealParent(path: string): boolean {
  return realPath(dirname(path)) === dirname(path);
}

/** The real paths of those that exist, each once, without any that lies under another. */
export function outermost(paths: readonly (string | undefined)[]): string[] {
  const real = [
    ...new Set(paths.flatMap((path) => (path && isAbsolute(path) ? (realPath(path) ?? []) : []))),
  ];
  return real.filter((path) => !real.some((other) => other !== path && isWithin(other, path)));
}

/** What is at `path`, without following a link there. */
export function entryStats(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
