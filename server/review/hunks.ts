/**
 * The pending hunks of one text, and what edits do to them. An agent's edit joins the hunks that it touches, and
 * anyone else's moves them or takes lines out of them:
 *
 *     original    the agent    the person    pending now
 *     a           a            a
 *     b           B            B             b → B
 *     c           C            mine
 *     d           D            D             d → D
 */

import { createHash } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { commonEnding, type Edit, editsBetween, withEnding, withoutEnding } from "./lines.ts";

/** Who wrote a hunk. */
export interface Authorship {
  turns: string[];
  /** The hunk's id comes last, after those of the hunks that it grew out of. */
  ids: string[];
  /** No tool of the agent named the file. */
  uncertain?: true;
}

/** Lines count from 0. A hunk that only removed lines has none of its own, and lies before line `start`. */
export interface Hunk extends Authorship {
  start: number;
  count: number;
  removed: string[];
}

export function idOf({ ids }: Authorship): string {
  return ids.at(-1) ?? "";
}

export function hunkId(...parts: (string | number)[]): string {
  return createHash("sha1").update(JSON.stringify(parts)).digest("hex").slice(0, 12);
}

export function together(all: readonly Authorship[]): Authorship {
  return {
    turns: [...new Set(all.flatMap(({ turns }) => turns))],
    ids: [...new Set(all.flatMap(({ ids }) => ids))],
    ...(all.some(({ uncertain }) => uncertain) && { uncertain: true }),
  };
}

/** The lines without the chosen hunks, and where the other hunks are then. */
export function undoHunks(
  lines: readonly string[],
  hunks: readonly Hunk[],
  isChosen: (hunk: Hunk) => boolean = () => true,
): { lines: string[]; hunks: Hunk[] } {
  const parts: (readonly string[])[] = [];
  const rest: Hunk[] = [];
  let [done, shift] = [0, 0];
  for (const hunk of hunks) {
    if (isChosen(hunk)) {
      parts.push(lines.slice(done, hunk.start), hunk.removed);
      done = hunk.start + hunk.count;
      shift += hunk.removed.length - hunk.count;
    } else rest.push({ ...hunk, start: hunk.start + shift });
  }
  return { lines: [...parts, lines.slice(done)].flat(), hunks: rest };
}

export function afterAgentsEdit(
  hunks: readonly Hunk[],
  from: readonly string[],
  to: readonly string[],
  author: Authorship,
): Hunk[] {
  // Among repeated lines, taking a hunk back can look like an edit beside it.
  if (isDeepStrictEqual(undoHunks(from, hunks).lines, to)) return [];
  const result: Hunk[][] = [];
  let shift = 0;
  for (const { start, end, ...run } of touchingRuns(hunks, editsBetween(from, to))) {
    const newStart = start + shift;
    const within = run.hunks.map((hunk) => ({ ...hunk, start: hunk.start - start }));
    if (run.edits.length === 0) {
      result.push(within.map((hunk) => ({ ...hunk, start: hunk.start + newStart })));
      continue;
    }
    for (const { added, removed } of run.edits) shift += added - removed;
    const original = undoHunks(from.slice(start, end), within).lines;
    const { ids, ...authors } = together([...run.hunks, author]);
    result.push(
      editsBetween(original, to.slice(newStart, end + shift)).map((edit) => ({
        ...authors,
        ids: [...ids, hunkId(idOf(author), newStart + edit.newStart)],
        start: newStart + edit.newStart,
        count: edit.added,
        removed: original.slice(edit.start, edit.start + edit.removed),
      })),
    );
  }
  return result.flat();
}

interface Run {
  start: number;
  end: number;
  hunks: Hunk[];
  edits: Edit[];
}

function touchingRuns(hunks: readonly Hunk[], edits: Edit[]): Run[] {
  const all: Run[] = [
    ...hunks.map((hunk) => ({ start: hunk.start, end: hunk.start + hunk.count, hunks: [hunk], edits: [] })),
    ...edits.map((edit) => ({ start: edit.start, end: edit.start + edit.removed, hunks: [], edits: [edit] })),
  ];
  const runs: Run[] = [];
  for (const next of all.sort((a, b) => a.start - b.start)) {
    const last = runs.at(-1);
    if (!last || next.start > last.end) runs.push(next);
    else {
      last.end = Math.max(last.end, next.end);
      last.hunks.push(...next.hunks);
      last.edits.push(...next.edits);
    }
  }
  return runs;
}

/** Line endings do not count here, since an editor evens them out on saving. */
export function afterOthersEdit(
  hunks: readonly Hunk[],
  from: readonly string[],
  to: readonly string[],
): Hunk[] {
  const now = to.map(withoutEnding);
  const edits = editsBetween(from.map(withoutEnding), now);
  const rest = hunks.flatMap((hunk) =>
    hunk.count > 0 ? remainsOf(hunk, edits) : movedRemoval(hunk, edits, now),
  );
  const [old, ending] = [commonEnding(from), commonEnding(to)];
  if (!old || !ending || old === ending) return rest;
  // The file was converted, and its old lines are to come back the same way.
  return rest.map((hunk) => ({ ...hunk, removed: hunk.removed.map((line) => withEnding(line, ending)) }));
}

/** Where an old line is after the edits that end before it. */
function moved(line: number, edits: Edit[]): number {
  const last = edits.findLast(({ start, removed }) => start + removed <= line);
  return last ? last.newStart + last.added + line - last.start - last.removed : line;
}

function movedRemoval(hunk: Hunk, edits: Edit[], now: string[]): Hunk[] {
  const edit = edits.find(({ start, removed }) => start <= hunk.start && hunk.start <= start + removed);
  const written = edit ? now.slice(edit.newStart, edit.newStart + edit.added) : [];
  const isPutBack = hunk.removed.every((line) => written.includes(withoutEnding(line)));
  const isOverrun = edit && edit.start < hunk.start && hunk.start < edit.start + edit.removed;
  return isPutBack || isOverrun ? [] : [{ ...hunk, start: moved(hunk.start, edits) }];
}

/** A hunk for each run of its lines that nobody changed. */
function remainsOf(hunk: Hunk, edits: Edit[]): Hunk[] {
  const end = hunk.start + hunk.count;
  const inside = edits.filter(({ start, removed }) => start < end && start + removed > hunk.start);
  if (inside.length === 0) return [{ ...hunk, start: moved(hunk.start, edits) }];

  const starts = [hunk.start, ...inside.map(({ start, removed }) => start + removed)];
  const runs = starts
    .map((start, at) => ({ start, count: (inside[at]?.start ?? end) - start }))
    .filter(({ count }) => count > 0);
  // Where the hunk changed line for line, a line that someone rewrote takes its old one with it.
  const isLineForLine = hunk.removed.length === hunk.count;
  const isRewritten = (line: number): boolean =>
    inside.some(({ start, removed, added }) => added > 0 && start <= line && line < start + removed);
  return runs.map((run, at) => {
    const [first, last] = [at === 0 ? hunk.start : run.start, runs[at + 1]?.start ?? end];
    const isOwn = (line: number): boolean =>
      isLineForLine ? first <= line && line < last && !isRewritten(line) : at === 0;
    return {
      ...hunk,
      ids: [...hunk.ids, hunkId(idOf(hunk), run.start - hunk.start, run.count)],
      start: moved(run.start, edits),
      count: run.count,
      removed: hunk.removed.filter((_, index) => isOwn(hunk.start + index)),
    };
  });
}

/** The hunks of `lines` that a commit's version of them lacks. */
export function uncommitted(hunks: readonly Hunk[], lines: string[], committed: string[]): Hunk[] {
  const old = committed.map(withoutEnding);
  const edits = editsBetween(old, lines.map(withoutEnding));
  return hunks.filter(({ start, count, removed: [first] }) =>
    edits.some((edit) => {
      const overlap = Math.min(start + count, edit.newStart + edit.added) - Math.max(start, edit.newStart);
      if (overlap !== 0) return overlap > 0;
      return (
        first !== undefined && old.slice(edit.start, edit.start + edit.removed).includes(withoutEnding(first))
      );
    }),
  );
}
