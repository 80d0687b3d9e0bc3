import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { renameInStore } from "./brief-holds.ts";
import { syncDirectoryNow } from "./durable.ts";
import { type Lock, lockStore } from "./lock.ts";
import { ifPresent } from "./optional.ts";

/** Moves a renamed folder's store to the place of its new path. False if another host has it, or came first. */
export function adoptStore(from: string, to: string): boolean {
  const locks: Lock[] = [];
  const take = (directory: string): boolean => {
    const lock = ifPresent(() => lockStore(directory));
    if (lock) locks.push(lock);
    return lock !== undefined;
  };
  const release = (): void => {
    for (const lock of locks.splice(0)) lock.release();
  };

  try {
    if (!take(from) || !existsSync(from)) return false;
    const isOccupied = existsSync(to);
    if (isOccupied && !take(to)) return false;
    // Windows cannot rename a directory that has an open file in it.
    if (process.platform === "win32") release();
    // An earlier folder at this path keeps its history, out of the way.
    if (isOccupied) renameInStore(to, `${to}-replaced-${Date.now()}`);
    renameInStore(from, to);
    syncDirectoryNow(dirname(to));
    return true;
  } finally {
    release();
  }
}
