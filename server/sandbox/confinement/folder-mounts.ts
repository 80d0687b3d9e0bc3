import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { statsOf } from "../../files/read-file.ts";
import type { Enclosure } from "./confinement.ts";
import { copyCleaned } from "./credentials.ts";

/** Where test runners and bundlers write inside `node_modules`. */
const toolCaches = [".cache", ".tmp", ".vite", ".vite-temp"];

/** Shows the folder's dependencies under a layer of the fork's own, which takes every write. */
export async function overlayDependencies({
  workspace,
  layer,
  overlay,
  dependencies,
}: Enclosure): Promise<string[]> {
  const mounts: string[] = [];
  for (const { path, source } of dependencies.borrowed()) {
    const [upper, work] = [join(overlay, path), join(layer, "overlay-work", path)];
    await Promise.all([upper, work].map((folder) => mkdir(folder, { recursive: true })));
    mounts.push("--overlay-src", source, "--overlay", upper, work, join(workspace, path));
  }
  return mounts;
}

export async function readOnlyDependencies({ workspace, layer, dependencies }: Enclosure): Promise<string[]> {
  const mounts: string[] = [];
  for (const { path, source } of dependencies.borrowed()) {
    mounts.push("--ro-bind", source, join(workspace, path));
    for (const cache of toolCaches.filter((name) => statsOf(join(source, name))?.isDirectory())) {
      const own = join(layer, "tool-caches", path, cache);
      await mkdir(own, { recursive: true });
      mounts.push("--bind", own, join(workspace, path, cache));
    }
  }
  return mounts;
}

/** Shows the user's repository read-only, since builds ask git for versions and agents ask it for diffs. */
export async function repositoryMounts({ workspace, layer, dependencies }: Enclosure): Promise<string[]> {
  const repository = join(workspace, ".git");
  if (!statsOf(repository)?.isDirectory() || !dependencies.isVacant(".git")) return [];
  const [config, cleaned] = [join(repository, "config"), join(layer, "repository-config")];
  if (!statsOf(config)?.isFile() || !(await copyCleaned(config, cleaned))) return [];
  return ["--ro-bind", repository, repository, "--ro-bind", cleaned, config];
}
