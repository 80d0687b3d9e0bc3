import { mkdir, readdir, rename } from "node:fs/promises";
import { statsOf } from "../../files/read-file.ts";
import { entryOf } from "../../store/remove-tree.ts";

/** Moves what `from` holds into `to`. What `to` has already stays, and no link is followed. */
export async function moveInto(from: string | Buffer, to: string | Buffer): Promise<void> {
  if (!statsOf(from)?.isDirectory()) return;
  await mkdir(to, { recursive: true });
  for (const name of await readdir(from, "buffer")) {
    const [source, target] = [entryOf(from, name), entryOf(to, name)];
    const existing = statsOf(target);
    if (existing === undefined) await rename(source, target);
    else if (existing.isDirectory()) await moveInto(source, target);
  }
}
