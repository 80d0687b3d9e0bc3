/** Which lines of one version of a file are which of another. Indentation and line ends do not count. */
import { diffArrays } from "diff";
import { LRUCache } from "lru-cache";
import type { Sources } from "./sources.ts";

/** A version of a file. Its id names its contents. */
export interface Lines {
  id: string;
  lines: readonly string[];
}

export const NO_LINES: Lines = { id: "", lines: [] };

const MAX_CHANGED_LINES = 2000;
const maps = new LRUCache<string, Int32Array>({
  maxSize: 1_000_000,
  sizeCalculation: ({ length }) => length + 50,
});

export function splitLines(id: string, text: string): Lines {
  return text === "" ? NO_LINES : { id, lines: text.split("\n").map((line) => line.trim()) };
}

export async function linesOf(sources: Sources, blob: string | undefined): Promise<Lines> {
  return splitLines(blob ?? "", await sources.text(blob));
}

/** For each line of `from`, its index in `to`, or -1. */
export function lineMap(from: Lines, to: Lines): Int32Array {
  const key = `${from.id} ${to.id}`;
  const map = maps.get(key) ?? align(from.lines, to.lines);
  maps.set(key, map);
  return map;
}

/** From 0 to 1: how many of one version's lines the other has, in any order. Blank ones do not count. */
export function shareIn(part: Lines, whole: Lines): number {
  const written = part.lines.filter((line) => line !== "");
  return written.length && shared(written, whole.lines).length / written.length;
}

function align(from: readonly string[], to: readonly string[]): Int32Array {
  const map = new Int32Array(from.length).fill(-1);
  // A line that the other side lacks can match nothing, and leaving it out makes a rewritten file quick to compare.
  const [ours, theirs] = [shared(from, to), shared(to, from)];
  const parts = diffArrays(
    ours.map((index) => from[index]),
    theirs.map((index) => to[index]),
    { maxEditLength: MAX_CHANGED_LINES },
  );
  if (!parts) {
    // In a file that was mostly reordered, only a line that occurs once can be told apart.
    const places = new Map<string, number>();
    for (const [index, line] of to.entries()) places.set(line, places.has(line) ? -1 : index);
    return Int32Array.from(from, (line) => places.get(line) ?? -1);
  }
  let [here, there] = [0, 0];
  for (const { added, removed, count } of parts) {
    if (!added && !removed)
      for (let step = 0; step < count; step++) map[ours[here + step] ?? 0] = theirs[there + step] ?? -1;
    if (!added) here += count;
    if (!removed) there += count;
  }
  return map;
}

function shared(lines: readonly string[], other: readonly string[]): number[] {
  const known = new Set(other);
  return lines.flatMap((line, index) => (known.has(line) ? index : []));
}
