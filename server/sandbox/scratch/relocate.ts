/** Installers write the project's path into scripts and search paths. In a copy, those would lead back to the original. */
import { existsSync, readdirSync } from "node:fs";
import { readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { statsOf } from "../../files/read-file.ts";
import { hasRealParent, pathPattern } from "../paths.ts";

const MAX_BYTES = 1024 * 1024;
const HOLDS_PATHS = /\.(pth|egg-link)$|^__editable__.*\.py$|^\.pnpm-workspace-state.*\.json$/;

/** Rewrites the paths under `from` in a copied folder of dependencies, to lie under `to`. Returns the way to undo that. */
export async function relocate(folder: string, from: string, to: string): Promise<() => Promise<void>> {
  const list = (path: string): string[] =>
    statsOf(path)?.isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [];
  const scripts = ["bin", "Scripts", ".bin"].flatMap((name) => list(join(folder, name)));
  const settings = [folder, ...sitePackages(folder)]
    .flatMap(list)
    .filter((path) => HOLDS_PATHS.test(basename(path)));
  const changes: { path: string; text: string; moved: string; mode: number }[] = [];
  for (const path of [...scripts, ...settings]) {
    const stats = statsOf(path);
    if (!stats?.isFile() || stats.size > MAX_BYTES || !hasRealParent(path)) continue;
    const text = await readFile(path, "latin1");
    // A launcher on Windows is a program with a script behind it, which may change its length.
    if (text.includes("\0") && !path.endsWith(".exe")) continue;
    const spelled = (root: string): string =>
      Buffer.from(/\.(json|py)$/.test(path) ? root.replaceAll("\\", "\\\\") : root).toString("latin1");
    const replaced = text.replace(pathPattern(spelled(from)), () => spelled(to));
    if (replaced === text) continue;
    const moved = to.includes(" ") ? quoted(replaced, spelled(to)) : replaced;
    await replaceFile(path, moved, stats.mode);
    changes.push({ path, text, moved, mode: stats.mode });
  }
  return async () => {
    for (const { path, text, moved, mode } of changes)
      if (statsOf(path)?.isFile() && (await readFile(path, "latin1")) === moved)
        await replaceFile(path, text, mode);
  };
}

/** The same for the virtual environments that no rule ignores, and that are therefore among a capture's files. */
export async function relocateCaptured(root: string, from: string): Promise<() => Promise<void>> {
  const folders = (path: string): string[] =>
    readdirSync(path, { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && entry.name !== "node_modules")
      .map(({ name }) => join(path, name));
  const environments = folders(root)
    .flatMap((path) => [path, ...folders(path)])
    .filter((path) => existsSync(join(path, "pyvenv.cfg")));
  const undos = await Promise.all(environments.map((path) => relocate(path, from, root)));
  return async () => {
    for (const undo of undos) await undo();
  };
}

/** Where a virtual environment keeps its packages. Any other folder has none. */
export function sitePackages(folder: string): string[] {
  const versions = statsOf(join(folder, "lib"))?.isDirectory() ? readdirSync(join(folder, "lib")) : [];
  return [...versions.map((name) => join("lib", name)), "Lib"]
    .map((path) => join(folder, path, "site-packages"))
    .filter((path) => statsOf(path)?.isDirectory());
}

/** It may be read-only. */
async function replaceFile(path: string, text: string, mode: number): Promise<void> {
  await rm(path);
  await writeFile(path, text, { encoding: "latin1", mode });
}

/** A first line cannot name a program with a space in its path, so sh starts it, in words that Python skips. */
function quoted(script: string, root: string): string {
  const path = `${pathPattern(root).source}[^ \\n]*`;
  return script
    .replace(new RegExp(`^#!(${path})`), `#!/bin/sh\n'''exec' "$1" "$$0" "$$@"\n' '''`)
    .replace(new RegExp(`(?<=VIRTUAL_ENV=|exec' )${path}`, "g"), '"$&"');
}
