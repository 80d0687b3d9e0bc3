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
  // A folder's entries are mostly in order already, and then this takes one pass.
  return Array.from(entries, (entry) => ({ key: keyOf(entry), entry }))
    .sort((one, other) => (one.key < other.key ? -1 : 1))
    .map(({ entry }) => entry);
}

/** It is built as one string, since each write to a buffer costs more than an entry's other work. */
export function encodeTree(sorted: readonly TreeEntry[]): GitObject {
  const ids = Buffer.from(sorted.map(({ id }) => id).join(""), "hex").toString("latin1");
  const lines = sorted.map(
    ({ mode, name }, index) =>
      `${gitModes[mode]} ${byteString(name)}\0${ids.slice(index * ID_BYTES, (index + 1) * ID_BYTES)}`,
  );
  return { type: "tree", bytes: Buffer.from(lines.join(""), "latin1") };
}

export function decodeTree(bytes: Buffer): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let at = 0; at < bytes.length; ) {
    const end = bytes.indexOf(0, at);
    const line = end < 0 ? "" : bytes.toString("latin1", at, end);
    const space = line.indexOf(" ");
    const mode = modesByGitMode.get(line.slice(0, space));
    if (!mode) throw new Error("A tree holds an entry that Forkpoint did not write.");
    const name = isAscii(line) ? line.slice(space + 1) : decodePath(bytes.subarray(at + space + 1, end));
    at = end + 1 + ID_BYTES;
    entries.push({ name, mode, id: bytes.toString("hex", end + 1, at) });
  }
  return entries;
}

/** The entry with this name, among entries that are in git's order. */
export function findEntry(sorted: readonly TreeEntry[], name: string): TreeEntry | undefined {
  const find = (key: string): TreeEntry | undefined => {
    for (let [low, high] = [0, sorted.length]; low < high; ) {
      const middle = (low + high) >>> 1;
      const other = keyOf(sorted[middle] as TreeEntry);
      if (other === key) return sorted[middle];
      if (other < key) low = middle + 1;
      else high = middle;
    }
    return undefined;
  };
  return find(byteString(name)) ?? find(`${byteString(name)}/`);
}

const modesByGitMode = new Map(Object.entries(gitModes).map(([mode, text]) => [text, mode as Mode]));

function keyOf({ name, mode }: TreeEntry): string {
  return mode === "tree" ? `${byteString(name)}/` : byteString(name);
}

/** The name with one character for each of its bytes. */
function byteString(name: string): string {
  return isAscii(name) ? name : encodePath(name).toString("latin1");
}

function isAscii(text: string): boolean {
  return !/[^ -~]/.test(text);
}
