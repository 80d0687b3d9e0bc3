import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import { devNull } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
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
  const socket = `${folder}.sock`;
  await rm(socket, { force: true });
  const files = [`--sockname=${socket}`, `--logfile=${folder}.log`, `--pidfile=${folder}.pid`];
  const server = spawn(
    "watchman",
    ["--foreground", "--no-save-state", `--statefile=${folder}.state`, ...files],
    {
      stdio: "ignore",
    },
  );
  const exited = once(server, "exit");
  while (!existsSync(socket)) {
    if (server.exitCode !== null) throw new Error(`watchman did not start. See ${folder}.log.`);
    await delay(20);
  }
  return {
    name: "jj with watchman",
    ...jujutsuWith(folder, "watchman", { WATCHMAN_SOCK: socket }),
    async close() {
      server.kill();
      await exited;
    },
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
