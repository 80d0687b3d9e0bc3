import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, rmSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";

export interface WatchmanServer {
  /** Leads a client to it. */
  env: { WATCHMAN_SOCK: string };
  stop(signal?: NodeJS.Signals): Promise<void>;
  pause(): void;
}

/** A Watchman server of one's own. The names of its files begin with `stem`. */
export async function startWatchman(stem: string): Promise<WatchmanServer> {
  const socket = `${stem}.sock`;
  rmSync(socket, { force: true });
  const files = [
    `--sockname=${socket}`,
    `--logfile=${stem}.log`,
    `--pidfile=${stem}.pid`,
    `--statefile=${stem}.state`,
  ];
  const server = spawn("watchman", ["--foreground", "--no-save-state", ...files], { stdio: "ignore" });
  const exited = once(server, "exit");
  await once(server, "spawn");
  while (!existsSync(socket)) {
    if (server.exitCode !== null) throw new Error(`watchman did not start. See ${stem}.log.`);
    await delay(20);
  }
  return {
    env: { WATCHMAN_SOCK: socket },
    async stop(signal = "SIGKILL") {
      server.kill(signal);
      await exited;
    },
    pause() {
      server.kill("SIGSTOP");
      // A signal takes a moment to stop every thread.
      while (
        !execFileSync("ps", ["-o", "state=", "-p", String(server.pid)], { encoding: "utf8" }).startsWith("T")
      );
    },
  };
}
