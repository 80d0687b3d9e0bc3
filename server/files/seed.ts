import { mkdirSync } from "node:fs";
import { rm } from "node:fs/promises";
import { pacer } from "../base/pace.ts";
import type { FileVersion, ObjectId, Snapshot } from "../protocol/snapshot.ts";
import type { ObjectStore } from "../store/objects.ts";
import { nameRefusal } from "./git-refusals.ts";
import { hashFiles, MANY_FILES } from "./hash-files.ts";
import { readManifest } from "./manifest.ts";
import { childPath, locate } from "./paths.ts";
import type { FileState } from "./read-file.ts";

/** Copies the files of a snapshot that `source` holds just so into the empty `root`, and gives their states. */
export async function copyMatchingFiles(
  objects: ObjectStore,
  { tree, manifest }: Snapshot,
  { source, root, maxBytes }: { source: string; root: string; maxBytes: number },
): Promise<Map<string, FileState>> {
  const { modes } = await readManifest(objects, manifest);
  const [folders, paths, expected]: [string[], string[], FileVersion[]] = [[], [], []];
  const pace = pacer();
  const list = async (folder: string, id: ObjectId): Promise<void> => {
    await pace();
    for (const { name, mode, id: inner } of objects.readTree(id)) {
      const path = childPath(folder, name);
      // Links, and whatever is private, need a checkout's care.
      if (mode === "symlink" || path in modes || nameRefusal(name, "file")) continue;
      if (mode === "tree") {
        folders.push(path);
        await list(path, inner);
      } else {
        paths.push(path);
        expected.push({ id: inner, mode });
      }
    }
  };
  await list("", tree);
  if (paths.length < MANY_FILES) return new Map();
  for (const folder of folders) {
    await pace();
    mkdirSync(locate(root, folder), { recursive: true });
  }
  const states = await hashFiles(source, paths, { maxBytes, copying: { root, expected } });
  // These would be captured, and they hold whatever `source` does.
  // The disk is still writing the copies, so one removal can wait a second for it.
  for (const path of paths.filter((each) => !states.has(each))) await rm(locate(root, path), { force: true });
  return states;
}
