/** Paths as a person means them. Programs, which pass `-C` or `--json`, give them from the workspace's top. */
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import { pathInside } from "../protocol/containment.ts";
import { plain } from "./print/style.ts";

const FROM_HERE = /^\.\.?([\\/]|$)/;
const PATH_PARAMS = ["path", "paths", "files", "with"];

/** Where the paths begin among a verb's words: after `--`, or at one that looks like a path and is one. */
export function firstPath(words: string[], root: string): number {
  const dashes = process.argv.indexOf("--");
  if (dashes >= 0) return words.length - (process.argv.length - dashes - 1);
  const isPath = (word: string): boolean =>
    FROM_HERE.test(word) || (/[./\\]/.test(word) && [word, join(root, word)].some(existsSync));
  return words.some(isPath) ? words.findIndex(isPath) : words.length;
}

export function withPathsFromHere(params: Record<string, unknown>, root: string): Record<string, unknown> {
  const here =
    existsSync(".") && existsSync(root)
      ? pathInside(realpathSync.native(root), realpathSync.native("."))
      : undefined;
  if (here === undefined) return params;
  const resolve = (given: string): string => {
    const path = process.platform === "win32" ? given.replaceAll("\\", "/") : given;
    if (FROM_HERE.test(path)) return posix.join(here, path);
    if (isAbsolute(path)) return pathInside(root, path) ?? path;
    // The file that is meant may be gone, as when it is to be restored.
    if (here && (existsSync(path) || !`${path}/`.startsWith(`${here}/`)))
      process.stderr.write(
        plain(`note: ${path} is taken from the top of the workspace. For one in ${here}, write ./${path}.\n`),
      );
    return path;
  };
  const resolved = { ...params };
  for (const name of PATH_PARAMS) {
    const given = params[name] as string | string[] | undefined;
    if (given !== undefined) resolved[name] = Array.isArray(given) ? given.map(resolve) : resolve(given);
  }
  const isEverything = (resolved.paths as string[] | undefined)?.some((path) => /^\.\/?$/.test(path));
  return isEverything ? { ...resolved, paths: undefined } : resolved;
}
