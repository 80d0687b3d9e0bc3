import { decodePath, encodePath } from "../../protocol/path-bytes.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { type GitObject, hexDigit, ID_BYTES } from "./object.ts";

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
  const keys = all.map(keyOf);
  if (keys.every((key, at) => at === 0 || (keys[at - 1] ?? "") < key)) return all;
  return Array.from(keys.keys())
    .sort((one, other) => ((keys[one] ?? "") < (keys[other] ?? "") ? -1 : 1))
    .map((at) => all[at] as TreeEntry);
}

/** Byte by byte, since a native write to a buffer costs more than all of an entry's other work. */
export function encodeTree(sorted: readonly TreeEntry[]): GitObject {
  const bytes = Buffer.allocUnsafe(
    sorted.reduce(
      (sum, { mode, name }) => sum + gitModes[mode].length + byteString(name).length + 2 + ID_BYTES,
      0,
    ),
  );
  let end = 0;
  const put = (text: string, last: number): void => {
    for (let at = 0; at < text.length; at++) bytes[end++] = text.charCodeAt(at);
    bytes[end++] = last;
  };
  for (const { mode, name, id } of sorted) {
    put(gitModes[mode], SPACE);
    put(byteString(name), 0);
    for (let at = 0; at < 2 * ID_BYTES; at += 2) bytes[end++] = hexDigit(id, at) * 16 + hexDigit(id, at + 1);
  }
  return { type: "tree", bytes };
}

const SPACE = 0x20;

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
