import { readdir, readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { statsOf } from "../../files/read-file.ts";
import { hasRealParent, pathPattern } from "../paths.ts";

/** Installers write the project's path into scripts and search paths. In a copy, those would lead back to the original. */

const MAX_BYTES = 1024 * 1024;
const SEARCH_PATH = /\.(pth|egg-link)$|^__editable__.*\.py$/;

/** Rewrites the paths under `from` in a copied folder of dependencies, to lie under `to`. */
export async function relocate(folder: string, from: string, to: string): Promise<void> {
  const list = async (path: string): Promise<string[]> =>
    (await readdir(path).catch(() => [])).map((name) => join(path, name));
  const packages = [...(await list(join(folder, "lib"))), join(folder, "Lib")].map((path) =>
    join(path, "site-packages"),
  );
  const scripts = await Promise.all(["bin", "Scripts", ".bin"].map((name) => list(join(folder, name))));
  const searchPaths = (await Promise.all(packages.map(list)))
    .flat()
    .filter((path) => SEARCH_PATH.test(basename(path)));
  const [old, now] = [Buffer.from(from).toString("latin1"), Buffer.from(to).toString("latin1")];
  for (const path of [...scripts.flat(), ...searchPaths]) {
    const stats = statsOf(path);
    if (!stats?.isFile() || stats.size > MAX_BYTES || !hasRealParent(path)) continue;
    const text = await readFile(path, "latin1");
    // A launcher on Windows is a program with a script behind it, which may change its length.
    if (text.includes("\0") && !path.endsWith(".exe")) continue;
    const moved = text.replace(pathPattern(old), () => now);
    if (moved === text) continue;
    // It may be read-only.
    await rm(path);
    await writeFile(path, to.includes(" ") ? quoted(moved, now) : moved, {
      encoding: "latin1",
      mode: stats.mode,
    });
  }
}

/** A first line cannot name a program with a space in its path, so sh starts it, in words that Python skips. */
function quoted(script: string, root: string): string {
  const path = `${pathPattern(root).source}[^ \\n]*`;
  return script
    .replace(new RegExp(`^#!(${path})`), `#!/bin/sh\n'''exec' "$1" "$$0" "$$@"\n' '''`)
    .replace(new RegExp(`(?<=VIRTUAL_ENV=|exec' )${path}`, "g"), '"$&"');
}
