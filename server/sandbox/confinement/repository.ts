/** The user's repository as a sandbox sees it, since builds ask git for versions and agents ask it for diffs. */
import { readdirSync, readFileSync } from "node:fs";
import { cp, mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { statsOf } from "../../files/read-file.ts";
import { isWithin } from "../../protocol/containment.ts";
import { ifPresent } from "../../store/durable.ts";
import { realPath } from "../paths.ts";
import { removeTree } from "../../store/remove-tree.ts";
import type { Enclosure } from "./confinement.ts";
import { copyCleaned } from "./credentials.ts";

/** Arguments for bubblewrap that show it read-only. */
export async function repositoryMounts({
  workspace,
  layer,
  dependencies,
  layout,
}: Enclosure): Promise<string[]> {
  if (!layout || !dependencies.isVacant(".git")) return [];
  const repository = realPath(layout.commonDirectory) ?? layout.commonDirectory;
  // In a linked worktree or a submodule, `.git` is a file that names the repository.
  const shown = [repository, join(layout.top, ".git")];
  const mounts = [...new Set(shown)].flatMap((path) => ["--ro-bind", path, path]);
  for (const [at, config] of withIncluded(repository, configFiles(repository)).entries()) {
    const cleaned = join(layer, "git-settings", String(at));
    if (!statsOf(config)?.isFile() || !(await copyCleaned(config, cleaned)))
      return isWithin(workspace, repository) ? [] : ["--tmpfs", repository];
    mounts.push("--ro-bind", cleaned, config);
  }
  return mounts;
}

/** Where nothing can be mounted, the fork gets a repository of its own, which reads the user's objects. */
export async function copyRepository({ root, layer, layout }: Enclosure): Promise<void> {
  if (!layout || statsOf(join(root, ".git"))) return;
  const { commonDirectory, gitDirectory, prefix } = layout;
  const copy = join(layer, "copying");
  await removeTree(copy);
  await mkdir(join(copy, "objects", "info"), { recursive: true });
  await writeFile(join(copy, "objects", "info", "alternates"), `${join(commonDirectory, "objects")}\n`);
  const own = readdirSync(gitDirectory).filter(
    (name) => name === "HEAD" || (!prefix && /^(index$|sharedindex\.)/.test(name)),
  );
  const shared = ["refs", "packed-refs", "reftable", "shallow", "info"].map((name) =>
    join(commonDirectory, name),
  );
  for (const path of [...shared, ...own.map((name) => join(gitDirectory, name))])
    if (statsOf(path)) await cp(path, join(copy, basename(path)), { recursive: true, dereference: true });
  const config = join(copy, "config");
  if (await copyCleaned(join(commonDirectory, "config"), config)) {
    // These would lead git back to the user's files, or leave a daemon behind.
    const settings = await readFile(config, "latin1");
    await writeFile(config, settings.replace(/^\s*(worktree|bare|fsmonitor)\s*=.*$/gim, ""), "latin1");
  }
  await rename(copy, join(root, ".git"));
}

/** These hold no settings, and can hold very many files. */
const BULK = new Set(["objects", "refs", "logs", "lfs", "rr-cache", "hooks"]);

/** The files that can hold a remote's token, in a repository and in its submodules and worktrees. */
function configFiles(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  const isRepository = entries.some(({ name }) => name === "HEAD");
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return isRepository && BULK.has(entry.name) ? [] : configFiles(path);
    return /config|credentials|^FETCH_HEAD$/i.test(entry.name) ? path : [];
  });
}

function withIncluded(repository: string, files: string[]): string[] {
  const all = new Set(files);
  for (const file of all) {
    const text = ifPresent(() => readFileSync(file, "utf8")) ?? "";
    for (const [, path = ""] of text.matchAll(/^\s*path\s*=\s*"?(.*?)"?\s*$/gim)) {
      const included = resolve(dirname(file), path);
      if (isWithin(repository, included) && statsOf(included)?.isFile()) all.add(included);
    }
  }
  return [...all];
}
