import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { type Pace, pacer } from "../base/pace.ts";
import type { Storage } from "../protocol/operations/storage.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { ifPresent } from "./durable.ts";
import { runGit } from "./git.ts";
import type { ObjectStore } from "./objects.ts";
import type { Store } from "./store.ts";

const parts: Record<string, keyof Storage["parts"]> = {
  "objects.git": "objects",
  log: "log",
  cache: "caches",
};

export async function sizeOfParts({ directory }: Store): Promise<Storage["parts"]> {
  const sizes = { objects: 0, log: 0, caches: 0, other: 0 };
  const pace = pacer();
  for (const name of readdirSync(directory))
    sizes[parts[name] ?? "other"] += await sizeOnDisk(join(directory, name), pace);
  return sizes;
}

/** What each blob takes as it is stored: compressed, and perhaps as a delta. */
export async function storedSizes(objects: ObjectStore, signal: AbortSignal): Promise<Map<ObjectId, number>> {
  const format = "--batch-check=%(objecttype) %(objectname) %(objectsize:disk)";
  const listing = await runGit(objects.repository, ["cat-file", "--batch-all-objects", format], signal);
  const [sizes, pace] = [new Map<ObjectId, number>(), pacer(signal)];
  for (const [, id = "", size] of listing.matchAll(/^blob (\w+) (\d+)$/gm)) {
    await pace();
    sizes.set(id, Number(size));
  }
  return sizes;
}

/** The room that a file or a folder takes on the disk, in whole blocks, as `du` counts it. */
async function sizeOnDisk(path: string, pace: Pace): Promise<number> {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return 0;
  let bytes = stats.blocks * 512 || stats.size;
  for (const name of (stats.isDirectory() && ifPresent(() => readdirSync(path))) || []) {
    bytes += await sizeOnDisk(join(path, name), pace);
    await pace();
  }
  return bytes;
}
