import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { ObjectId } from "../protocol/snapshot.ts";
import { runGit } from "./git.ts";
import type { ObjectStore } from "./objects.ts";
import { ifPresent } from "./optional.ts";
import { type Pace, pacer } from "./pace.ts";

/** The room that a file or a folder takes on the disk, in whole blocks, as `du` counts it. */
export async function sizeOnDisk(path: string, pace: Pace = pacer()): Promise<number> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return 0;
  let bytes = stats.blocks * 512 || stats.size;
  for (const name of (stats.isDirectory() && ifPresent(() => readdirSync(path))) || []) {
    bytes += await sizeOnDisk(join(path, name), pace);
    await pace();
  }
  return bytes;
}

/** What each object takes as it is stored: compressed, and perhaps as a delta. */
export async function storedSizes(objects: ObjectStore, signal: AbortSignal): Promise<Map<ObjectId, number>> {
  const format = "--batch-check=%(objectname) %(objectsize:disk)";
  const listing = await runGit(objects.repository, ["cat-file", "--batch-all-objects", format], signal);
  return new Map(Array.from(listing.matchAll(/^(\w+) (\d+)$/gm), ([, id = "", size]) => [id, Number(size)]));
}
