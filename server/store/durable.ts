import { randomUUID } from "node:crypto";
import { closeSync, fsync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { promisify } from "node:util";
import { systemCode } from "../protocol/errors.ts";

/** Every file that is not finished yet starts with this, as git's own do, so one sweep finds them all. */
export const TEMPORARY_PREFIX = "tmp_";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_DIRECTORY = 0o700;

export function temporaryPath(directory: string): string {
  return `${directory}${sep}${TEMPORARY_PREFIX}${randomUUID()}`;
}

/** After a crash or a power cut, the file is either as it was or whole. */
export function replaceDurably(path: string, bytes: Uint8Array | string): void {
  const temporary = temporaryPath(dirname(path));
  try {
    writeFileSync(temporary, bytes, { mode: PRIVATE_FILE, flush: true });
    renameInStore(temporary, path);
  } catch (error) {
    rmSync(temporary, { force: true });
    throw error;
  }
  syncDirectoryNow(dirname(path));
}

export const syncDescriptor = promisify(fsync);

export function syncFile(path: string): Promise<void> {
  // Windows syncs only what is open for writing.
  return sync(openSync(path, process.platform === "win32" ? "r+" : "r"));
}

/** Makes the names in a directory durable. Windows has no such call, and journals them by itself. */
export async function syncDirectory(path: string | Buffer): Promise<void> {
  if (process.platform !== "win32") await sync(openSync(path, "r"));
}

export function syncDirectoryNow(path: string): void {
  if (process.platform === "win32") return;
  const descriptor = openSync(path, "r");
  try {
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

async function sync(descriptor: number): Promise<void> {
  try {
    await syncDescriptor(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

const PAUSES_MS = process.platform === "win32" ? [10, 20, 40, 80, 160, 320] : [];
const refusals = new Set<string | undefined>(["EACCES", "EBUSY", "EPERM"]);

/** On Windows a virus scanner or an indexer holds a new file for a moment, so a refused step is tried again. */
export function retryOnSharingViolation<Value>(step: () => Value): Value {
  for (const pause of PAUSES_MS) {
    try {
      return step();
    } catch (error) {
      if (!refusals.has(systemCode(error))) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  return step();
}

/** Never for a path that someone else may write meanwhile: that has to be looked at again before each try. */
export function renameInStore(from: string, to: string): void {
  retryOnSharingViolation(() => renameSync(from, to));
}

/** The result of a file system call, or undefined if its path is not there. */
export function ifPresent<Value>(call: () => Value): Value | undefined {
  try {
    return call();
  } catch (error) {
    const code = systemCode(error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

/** Where damaged bytes go instead of being deleted, in case a person can make something of them. */
export function setAsideDirectory(store: string): string {
  return join(store, "damaged");
}

export function setAsidePath(store: string, name: string): string {
  const directory = setAsideDirectory(store);
  mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY });
  return join(directory, `${Date.now()}-${name}`);
}
