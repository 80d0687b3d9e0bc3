import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, type Stats } from "node:fs";
import { pacer } from "../../base/pace.ts";
import { childPath, locate } from "../../files/paths.ts";
import { statsOf } from "../../files/read-file.ts";
import type { TreeReader } from "../../files/trees.ts";
import { decodePath } from "../../protocol/path-bytes.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";

export interface Clearing {
  root: string;
  /** What stays. */
  tree: ObjectId;
  /** Where the rest goes, each path to the same place under it. */
  kept: string;
  /** Folders that have not changed since this time are not looked into. */
  since: number;
}

/**
 * Moves out everything that a tree does not hold. It walks the directory, because a snapshot lists neither
 * empty folders nor permissions, and the next fork must meet none of this one's.
 */
export async function moveLeftovers(
  objects: TreeReader,
  { root, tree, kept, since }: Clearing,
): Promise<{ isPristine: boolean }> {
  const pace = pacer();
  let isPristine = true;

  const visit = async (folder: string, id: ObjectId): Promise<void> => {
    await pace();
    const stats = statsOf(locate(root, folder));
    if (!stats?.isDirectory()) return;
    if (!isAsRestored(stats)) isPristine = false;
    unlock(locate(root, folder), stats);
    const entries = objects.readTree(id);
    if (stats.ctimeMs >= since) clear(folder, new Set(entries.map(({ name }) => name)));
    for (const entry of entries)
      if (entry.mode === "tree") await visit(childPath(folder, entry.name), entry.id);
  };

  const clear = (folder: string, staying: Set<string>): void => {
    for (const name of readdirSync(locate(root, folder), "buffer").map(decodePath)) {
      const path = childPath(folder, name);
      const stats = lstatSync(locate(root, path));
      if (staying.has(name)) {
        isPristine &&= isAsRestored(stats);
      } else if (statsOf(locate(kept, path))) {
        // A host died while it was moving this back.
        isPristine = false;
      } else {
        unlock(locate(root, path), stats);
        mkdirSync(locate(kept, folder), { recursive: true });
        renameSync(locate(root, path), locate(kept, path));
      }
    }
  };

  await visit("", tree);
  return { isPristine };
}

/** A folder that its owner cannot write can be neither emptied nor moved. */
function unlock(location: string | Buffer, stats: Stats): void {
  if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700) chmodSync(location, stats.mode | 0o700);
}

/** A hard link would let a later fork write to this one's kept files, and a read-only file would stay read-only. */
function isAsRestored(stats: Stats): boolean {
  const isPublic = (stats.mode & 0o044) === 0o044;
  const isLocked = isPublic && (stats.mode & 0o200) === 0;
  return !isLocked && !(stats.isFile() && stats.nlink > 1);
}
