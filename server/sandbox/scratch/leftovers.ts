import { chmodSync, lstatSync, mkdirSync, readdirSync, renameSync, type Stats } from "node:fs";
import { Pace } from "../../files/pace.ts";
import { childPath, locate } from "../../files/paths.ts";
import type { TreeReader } from "../../files/trees.ts";
import { decodePath } from "../../protocol/path-bytes.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { entryStats } from "../paths.ts";

/**
 * Moves everything in `root` that `tree` does not hold to the same place under `kept`. It walks the directory,
 * because a snapshot lists neither empty folders nor permissions, and the next fork must meet none of this one's.
 */
export async function moveLeftovers(
  objects: TreeReader,
  tree: ObjectId,
  root: string,
  kept: string,
): Promise<{ isPristine: boolean }> {
  const pace = new Pace();
  let isPristine = true;
  const visit = async (folder: string, id: ObjectId): Promise<void> => {
    if (pace.due) await pace.pause();
    const entries = new Map(objects.readTree(id).map((entry) => [entry.name, entry]));
    for (const name of readdirSync(locate(root, folder), "buffer").map(decodePath)) {
      const path = childPath(folder, name);
      const entry = entries.get(name);
      const stats = lstatSync(locate(root, path));
      if (entry !== undefined && !isAsRestored(stats)) isPristine = false;
      if (stats.isDirectory() && (stats.mode & 0o700) !== 0o700)
        chmodSync(locate(root, path), stats.mode | 0o700);
      if (entry?.mode === "tree" && stats.isDirectory()) await visit(path, entry.id);
      else if (entry === undefined) keep(folder, path);
    }
  };
  const keep = (folder: string, path: string): void => {
    mkdirSync(locate(kept, folder), { recursive: true });
    // It is there already only if a host died while moving it back, and then this one is but a part.
    if (entryStats(locate(kept, path))) isPristine = false;
    else renameSync(locate(root, path), locate(kept, path));
  };
  chmodSync(root, 0o700);
  await visit("", tree);
  return { isPristine };
}

/** A hard link would let a later fork write to this one's kept files, and a read-only file would stay read-only. */
function isAsRestored(stats: Stats): boolean {
  const isPublic = (stats.mode & 0o044) === 0o044;
  const isLocked = isPublic && (stats.mode & 0o200) === 0;
  return !isLocked && !(stats.isFile() && stats.nlink > 1);
}
