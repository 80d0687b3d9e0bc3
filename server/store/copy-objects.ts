import { availableParallelism } from "node:os";
import { atOnce } from "../base/at-once.ts";
import { filterPaced } from "../base/pace.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { runGit } from "./git.ts";
import { LooseObjects } from "./objects/loose.ts";
import type { ObjectStore } from "./objects.ts";

/**
 * Copies blobs from the packs of another repository, still compressed, which is far quicker than compressing them.
 * Git checks each against its pack's checksum. It runs in the store, so it writes nothing over there, fetches nothing
 * and reads none of that repository's settings.
 */
export async function copyPackedObjects(
  objects: ObjectStore,
  from: string,
  ids: readonly ObjectId[],
  signal?: AbortSignal,
): Promise<void> {
  // Nothing but its name says what a loose object holds.
  const loose = new Set(new LooseObjects(from).list());
  const wanted = await filterPaced(new Set(ids), (id) => !loose.has(id));
  // One git copies on one core.
  const parts = Math.min(availableParallelism(), MAX_PARTS, Math.ceil(wanted.length / OBJECTS_FOR_A_PART));
  const size = Math.ceil(wanted.length / parts);
  const shares = Array.from({ length: parts }, (_, part) => wanted.slice(part * size, (part + 1) * size));
  await atOnce(parts, shares, (share) => copyIntoPack(objects, from, share, signal));
}

const MAX_PARTS = 4;
const OBJECTS_FOR_A_PART = 10_000;

async function copyIntoPack(
  { repository, database }: ObjectStore,
  from: string,
  ids: readonly ObjectId[],
  signal: AbortSignal | undefined,
): Promise<void> {
  const git = (args: string[], lines: readonly string[]): Promise<string> =>
    runGit(repository, args, signal, { input: `${lines.join("\n")}\n`, alternate: from });
  const found = (await git(["cat-file", "--buffer", "--batch-check=%(objectname)"], ids)).match(
    /^[0-9a-f]{40}$/gm,
  );
  if (!found) return;
  const stem = database.packs.temporaryStem();
  try {
    const name = await git(
      ["pack-objects", "--quiet", "--window=0", "--compression=1", "--delta-base-offset", stem],
      found,
    );
    await database.packs.install(`${stem}-${name.trim()}`);
  } finally {
    database.packs.remove(stem);
  }
}
