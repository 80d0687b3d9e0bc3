import { randomUUID } from "node:crypto";
import { closeSync, fsync, fsyncSync, openSync, rmSync, writeFileSync } from "node:fs";
import { dirname, sep } from "node:path";
import { promisify } from "node:util";
import { renameInStore } from "./brief-holds.ts";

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
