import { decodePath, encodePath } from "../../protocol/path-bytes.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { type GitObject, ID_BYTES } from "./object.ts";

export type Mode = "file" | "executable" | "symlink" | "tree";

export interface TreeEntry {
  readonly name: string;
  readonly mode: Mode;
  readonly id: ObjectId;
}

/** Each mode as git writes it. */
export const gitModes: Record<Mode, string> = {
  file: "100644",
  executable: "100755",
  symlink: "120000",
  tree: "40000",
};

/** The entries in git's order, which is that of their bytes, with a slash after a folder's name. */
export function sortEntries(entries: Iterable<TreeEntry>): TreeEntry[] {
  return Array.from(entries, (entry) => ({ entry, key: sortKey(entry) }))
    .sort((a, b) => (a.key < b.key ? -1 : 1))
    .map(({ entry }) => entry);
}

export function encodeTree(sorted: readonly TreeEntry[]): GitObject {
  const heads = sorted.map(({ mode, name }) => `${gitModes[mode]} ${toByteString(name)}\0`);
  const bytes = Buffer.allocUnsafe(heads.reduce((sum, head) => sum + head.length + ID_BYTES, 0));
  let at = 0;
  for (const [index, { id }] of sorted.entries()) {
    at += bytes.write(heads[index] ?? "", at, "latin1");
    at += bytes.write(id, at, "hex");
  }
  return { type: "tree", bytes };
}

export function decodeTree(bytes: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let at = 0; at < bytes.length; ) {
    const space = bytes.indexOf(" ", at);
    const end = bytes.indexOf(0, space);
    const mode = modesByGitMode.get(bytes.toString("latin1", at, space));
    if (!mode || end < 0) throw new Error("A tree holds an entry that Forkpoint did not write.");
    at = end + 1 + ID_BYTES;
    entries.push({
      name: decodePath(bytes.subarray(space + 1, end)),
      mode,
      id: bytes.toString("hex", end + 1, at),
    });
  }
  return entries;
}

const modesByGitMode = new Map(Object.entries(gitModes).map(([mode, text]) => [text, mode as Mode]));

function sortKey({ name, mode }: TreeEntry): string {
  return toByteString(name) + (mode === "tree" ? "/" : "");
}

/** One character for each byte. */
function toByteString(name: string): string {
  return /^[ -~]*$/.test(name) ? name : encodePath(name).toString("latin1");
}
