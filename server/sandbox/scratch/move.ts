import { chmod, mkdir, readdir, rename, rm } from "node:fs/promises";
import { sep } from "node:path";
import { statsOf } from "../../files/read-file.ts";

/** Commands make names that are not valid text, so paths here are bytes. */
function childPath(directory: Buffer, name: Buffer): Buffer {
  return Buffer.concat([directory, Buffer.from(sep), name]);
}

/** Moves what `from` holds into `to`. What `to` has already stays, and no link is followed. */
export async function moveInto(from: string | Buffer, to: string | Buffer): Promise<void> {
  if (!statsOf(from)?.isDirectory()) return;
  await mkdir(to, { recursive: true });
  for (const name of await readdir(from, "buffer")) {
    const [source, target] = [childPath(Buffer.from(from), name), childPath(Buffer.from(to), name)];
    const existing = statsOf(target);
    if (existing === undefined) await rename(source, target);
    else if (existing.isDirectory()) await moveInto(source, target);
  }
}

/** Removes a path and all under it, also folders that were made read-only, as Go and overlays do. */
export async function removeTree(path: string): Promise<void> {
  try {
    await rm(path, { recursive: true, force: true });
  } catch {
    await unlockFolders(Buffer.from(path));
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function unlockFolders(path: Buffer): Promise<void> {
  if (!statsOf(path)?.isDirectory()) return;
  await chmod(path, 0o700);
  for (const name of await readdir(path, "buffer")) await unlockFolders(childPath(path, name));
}
