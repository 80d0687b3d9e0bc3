import { join } from "node:path";
import { onTestFinished } from "vitest";
import { startWatchman } from "../../scripts/watchman.ts";
import { folderForTest } from "./disk.ts";

/** The values of FORKPOINT_WATCH that tests can set up here. A private Watchman server needs a Unix socket. */
export const watchModes = ({ linux: ["auto", "scan", "watchman"], darwin: ["scan", "watchman"] }[
  process.platform
] ?? ["scan"]) as ("auto" | "scan" | "watchman")[];

export async function privateWatchman(stem = join(folderForTest(), "w")) {
  const server = await startWatchman(stem);
  onTestFinished(() => server.stop());
  return { ...server, stem };
}

export async function watchEnvironment(mode: string) {
  return { FORKPOINT_WATCH: mode, ...(mode === "watchman" && (await privateWatchman()).env) };
}
