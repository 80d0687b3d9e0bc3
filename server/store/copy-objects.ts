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
  const { repository, database } = objects;
  const git = (args: string[], lines: readonly string[]): Promise<string> =>
    runGit(repository, args, signal, { input: `${lines.join("\n")}\n`, alternate: from });
  // Nothing but its name says what a loose object holds.
  const loose = new Set(new LooseObjects(from).list());
  const wanted = [...new Set(ids)].filter((id) => !loose.has(id));
  const found =
    wanted.length > 0 &&
    (await git(["cat-file", "--buffer", "--batch-check=%(objectname)"], wanted)).match(/^[0-9a-f]{40}$/gm);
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
