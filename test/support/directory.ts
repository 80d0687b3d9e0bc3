import fs from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type DirectoryOptions, openDirectory } from "../../server/files/directory.ts";
import { listFiles } from "../../server/files/trees.ts";
import type { Snapshot } from "../../server/protocol/snapshot.ts";
import { openRepository } from "../../server/repository/repository.ts";
import { ObjectStore } from "../../server/store/objects.ts";
import { ensureRepository } from "../../server/store/repository.ts";
import { folderForTest, writeFiles } from "./disk.ts";

/** A directory and an object store in this process, for tests that act between two of a directory's steps. */
export async function directoryWith(
  files: Record<string, string | Uint8Array> = {},
  options: Partial<DirectoryOptions> = {},
) {
  const base = folderForTest();
  const root = join(base, "project");
  fs.mkdirSync(root);
  await ensureRepository(join(base, "objects.git"));
  const objects = new ObjectStore(join(base, "objects.git"));
  const env = { PATH: process.env.PATH, HOME: base, GIT_CONFIG_NOSYSTEM: "1" };
  const opened = [];
  onTestFinished(async () => {
    for (const directory of opened) await directory.close();
  });

  /** Another directory on the same files and store. */
  function open(more: Partial<DirectoryOptions> = {}) {
    const defaults = { root, objects, cacheFile: undefined, excluded: [], maxFileBytes: 1 << 20 };
    const directory = openDirectory({ ...defaults, rules: openRepository(root, env), ...options, ...more });
    opened.push(directory);
    return directory;
  }

  /** The text of each file in a snapshot. */
  async function textOf({ tree }: Snapshot) {
    const texts: Record<string, string> = {};
    for (const { path, id } of await listFiles(objects, tree))
      texts[path] = String(await objects.readBlob(id));
    return texts;
  }

  const write = (contents: typeof files) => writeFiles(root, contents);
  write(files);
  return {
    base,
    root,
    env,
    objects,
    directory: open(),
    open,
    write,
    textOf,
    path: (path) => join(root, path),
  };
}
