import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { startWatchman } from "../../watchman.ts";
import { type Contender, run } from "./contender.ts";

export const noUserConfig = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

/** A git directory outside the folder, with the untracked cache and the smallest index, and no commits to make. */
export function shadowGit(folder: string): Contender {
  const directory = `${folder}.git`;
  const git = (...args: string[]): Promise<string> =>
    run("git", ["-c", "feature.manyFiles=true", "-c", "gc.auto=0", ...args], folder, {
      ...noUserConfig,
      GIT_DIR: directory,
      GIT_WORK_TREE: folder,
    });
  const capture = async (): Promise<string> => {
    if (!existsSync(directory)) await git("init", "--quiet");
    await git("add", "-A");
    return git("write-tree");
  };
  return {
    name: "shadow git",
    folder,
    reset: () => rm(directory, { recursive: true, force: true }),
    capture,
    goto: async (tree) => git("read-tree", "-m", "-u", await capture(), tree),
  };
}

export function jujutsu(folder: string): Contender {
  return { name: "jj", ...jujutsuWith(folder, "none", {}) };
}

/** It has a watchman server of its own, which ends with it. */
export async function jujutsuWithWatchman(folder: string): Promise<Contender> {
  const server = await startWatchman(folder);
  return {
    name: "jj with watchman",
    ...jujutsuWith(folder, "watchman", server.env),
    close: () => server.stop(),
  };
}

function jujutsuWith(folder: string, monitor: string, env: NodeJS.ProcessEnv): Omit<Contender, "name"> {
  const settings = [`fsmonitor.backend=${monitor}`, "snapshot.max-new-file-size=50MiB"];
  const jj = (...args: string[]): Promise<string> =>
    run("jj", [...settings.flatMap((setting) => ["--config", setting]), ...args], folder, {
      ...noUserConfig,
      ...env,
      JJ_CONFIG: devNull,
      JJ_USER: "Benchmark",
      JJ_EMAIL: "benchmark@example.invalid",
    });
  const directory = join(folder, ".jj");
  return {
    folder,
    reset: () => rm(directory, { recursive: true, force: true }),
    async capture() {
      if (!existsSync(directory)) await jj("git", "init", "--no-colocate");
      return jj("util", "snapshot");
    },
  };
}

export type Git = (...args: string[]) => Promise<string>;

/** Its objects are packed, as in a clone. */
export async function repositoryIn(folder: string): Promise<Git> {
  const settings = [
    "user.name=bench",
    "user.email=bench@example.invalid",
    "gc.auto=0",
    "core.bigFileThreshold=0",
  ];
  const git: Git = (...args) =>
    run("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], folder, noUserConfig);
  if (!existsSync(join(folder, ".git"))) {
    await git("init", "--quiet");
    await git("add", "--all");
    await git("commit", "--quiet", "--message", "The tree");
  }
  return (...args) => run("git", args, folder, noUserConfig);
}
