import { lstatSync } from "node:fs";
import { chmod, readdir, rm } from "node:fs/promises";
import { sep } from "node:path";
import { atOnce } from "../base/at-once.ts";
import { ifPresent } from "./durable.ts";

const ENTRIES_AT_ONCE = 4;

/**
 * Removes a path and all under it, also folders that were made read-only, as Go and overlays do. Node's own
 * recursive removal starts on all of a folder's entries at once, which holds the event loop in a large one.
 */
export async function removeTree(path: string | Buffer): Promise<void> {
  const stats = ifPresent(() => lstatSync(path));
  if (stats?.isDirectory()) {
    if ((stats.mode & 0o700) !== 0o700) await chmod(path, 0o700);
    // Whatever keeps it from being listed is reported by its removal.
    const names = await readdir(path, "buffer").catch(() => []);
    await atOnce(ENTRIES_AT_ONCE, names, (name) => removeTree(entryOf(path, name)));
  }
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Commands make names that are not valid text, so this path is in bytes. */
export function entryOf(folder: string | Buffer, name: Buffer): Buffer {
  return Buffer.concat([Buffer.from(folder), Buffer.from(sep), name]);
}
