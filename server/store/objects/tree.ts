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
  const all = [...entries];
  const bytesOf = byteStrings(all);
  const byKey = new Map(
    all.map((entry) => [bytesOf(entry.name) + (entry.mode === "tree" ? "/" : ""), entry]),
  );
  // Without a comparator the sort stays in native code.
  return [...byKey.keys()].sort().map((key) => byKey.get(key) as TreeEntry);
}

/** It is built as one string, since each write to a buffer costs more than an entry's other work. */
export function encodeTree(sorted: readonly TreeEntry[]): GitObject {
  const bytesOf = byteStrings(sorted);
  const ids = Buffer.from(sorted.map(({ id }) => id).join(""), "hex").toString("latin1");
  const lines = sorted.map(
    ({ mode, name }, index) =>
      `${gitModes[mode]} ${bytesOf(name)}\0${ids.slice(index * ID_BYTES, (index + 1) * ID_BYTES)}`,
  );
  return { type: "tree", bytes: Buffer.from(lines.join(""), "latin1") };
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

/** The way to spell these entries' names with one character for each byte. */
function byteStrings(entries: readonly TreeEntry[]): (name: string) => string {
  const ascii = /^[ -~]*$/.test(entries.map(({ name }) => name).join(""));
  return ascii ? (name) => name : (name) => encodePath(name).toString("latin1");
}
