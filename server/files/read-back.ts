import { pacer } from "../base/pace.ts";
import { Failure } from "../protocol/errors.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { blobId, type ObjectStore } from "../store/objects.ts";
import { foldersAbove, locate } from "./paths.ts";
import type { Plan } from "./plan.ts";
import { readEntry } from "./read-file.ts";
import type { Scanner } from "./scanner.ts";
import { entryAt } from "./trees.ts";

/** Makes sure that all which a plan writes or replaces can be read from the store, mending it from the directory. */
export async function readBack(
  root: string,
  objects: ObjectStore,
  scanner: Scanner,
  plan: Plan,
): Promise<void> {
  const pace = pacer();
  const mendBlob = (id: ObjectId): boolean => {
    for (const [path, state] of scanner.inventory.files()) {
      const reading = state.id === id ? readEntry(locate(root, path), state.size) : "vanished";
      if (typeof reading === "string" || blobId(reading.bytes) !== id) continue;
      objects.putBlob(reading.bytes);
      return true;
    }
    return false;
  };
  for (const [id, path] of blobsOf(plan)) {
    await pace();
    if (!(await objects.isIntact(id)) && !mendBlob(id)) throw damaged(`The stored contents of ${path} are`);
  }
  // What is replaced could not be found again without the trees that name it.
  for (const [id, folder] of treesOf(objects, plan)) {
    await pace();
    if (await objects.isIntact(id)) continue;
    await scanner.storeAgain();
    if (!(await objects.isIntact(id)))
      throw damaged(`The stored list of the files in ${folder || "the folder"} is`);
  }
  await objects.flush();
}

function blobsOf({ changes }: Plan): Map<ObjectId, string> {
  const blobs = new Map<ObjectId, string>();
  for (const { path, before, after } of changes) {
    if (before) blobs.set(before.id, path);
    if (after) blobs.set(after.id, path);
  }
  return blobs;
}

function treesOf(objects: ObjectStore, { changes, from }: Plan): Map<ObjectId, string> {
  const replaced = changes.filter(({ before }) => before);
  const folders = new Set(replaced.flatMap(({ path }) => ["", ...foldersAbove(path)]));
  const trees = new Map<ObjectId, string>();
  for (const folder of folders) {
    const entry = entryAt(objects, from.tree, folder);
    if (entry) trees.set(entry.id, folder);
  }
  return trees;
}

function damaged(subject: string): Failure {
  return new Failure(
    "store_damaged",
    `${subject} missing or damaged, so nothing was changed.`,
    "Run `forkpoint verify` to see what is affected, and `forkpoint repair` to mend what can be mended.",
  );
}
