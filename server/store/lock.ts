import { spawnSync } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { join } from "node:path";
import { Failure, systemCode } from "../protocol/errors.ts";
import { PRIVATE_FILE } from "./durable.ts";

export interface Lock {
  release(): void;
}

/** Open flags that take the lock, which Node has no names for. */
const lockingFlags: Partial<Record<NodeJS.Platform, number>> = {
  darwin: 0x20 | constants.O_NONBLOCK,
  freebsd: 0x20 | constants.O_NONBLOCK,
  win32: 0x1000_0000,
};

/**
 * Makes this process the store's only writer, or returns undefined if another is. The system holds the lock, on
 * a file that is never removed: it lasts while the process is paused, and ends however the process does.
 */
export function lockStore(directory: string): Lock | undefined {
  const flags = lockingFlags[process.platform];
  let descriptor: number;
  try {
    descriptor = openSync(
      join(directory, "owner"),
      constants.O_RDWR | constants.O_CREAT | (flags ?? 0),
      PRIVATE_FILE,
    );
  } catch (error) {
    if (systemCode(error) === "EAGAIN" || systemCode(error) === "EBUSY") return undefined;
    throw error;
  }
  let held = false;
  try {
    held = flags !== undefined || flock(descriptor);
    return held ? { release: () => closeSync(descriptor) } : undefined;
  } finally {
    if (!held) closeSync(descriptor);
  }
}

/** Node has no `flock`. The lock belongs to the open file, so it outlives the child that takes it. */
function flock(descriptor: number): boolean {
  const { status, stderr, error } = spawnSync("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "pipe", descriptor],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH ?? ""}` },
    encoding: "utf8",
  });
  if (status === 0 || (status === 1 && !stderr)) return status === 0;
  throw new Failure(
    "host_unavailable",
    `The store cannot be locked: ${error?.message ?? stderr.trim()}`,
    "Install flock (in util-linux), and keep FORKPOINT_HOME on a file system that has locks.",
  );
}
