/** Follows some lines that are no symbol, by their text and their surroundings. In doubt they are lost, never misplaced. */
import { followFiles } from "./follow-files.ts";
import { lineMap, type Lines, linesOf } from "./line-map.ts";
import { dice, overlap, sequenceBag } from "./matching/bag.ts";
import { partsOf } from "./matching/tokens.ts";
import type { LineRange, Outcome, Place } from "./place.ts";
import type { Change, Sources, Version } from "./sources.ts";

/** Shorter text is too common to be known by itself, away from where it was. */
const TELLING = 20;
/** How alike edited lines must be, where they were and elsewhere in their file. */
const ALIKE = { inPlace: 0.4, moved: 0.75 };
const CONTEXT = 8;
const MAX_TWINS = 200;
const MAX_FILES = 1000;
const MAX_COMPARED_LINES = 100_000;
const CANDIDATES = 5;

/** Indexes of lines, both included. */
type Span = [first: number, last: number];

export async function followLines(
  sources: Sources,
  changes: Change[],
  place: Place,
  { start, end }: LineRange,
): Promise<Outcome> {
  const before = await linesOf(sources, place.blob);
  const span: Span = [start - 1, end - 1];
  const text = textIn(before, span);
  if (text.length === 0) return { candidates: [] };
  const at = (file: Version, [first, last]: Span): Place => ({
    path: file.path,
    blob: file.blob,
    lines: { start: first + 1, end: last + 1 },
  });
  const file = (await followFiles(sources, changes, new Set([place.path]))).get(place.path)?.place;
  const after = await linesOf(sources, file?.blob);
  const isTelling = text.join("").length >= TELLING;

  const twins = occurrences(after, text);
  const rivals = occurrences(before, text).filter(([first]) => first !== span[0]);
  const isUnique = isTelling && rivals.length === 0 && twins.length === 1;
  const same = isUnique ? twins[0] : sameAmong(before, after, span, { rivals, twins });
  if (file && same) {
    const isAmongStrangers = ([-1, 1] as const).every(
      (step) => near(before, span[0], step)[0] !== near(after, same[0], step)[0],
    );
    const found = file.path === place.path ? undefined : "file";
    return { place: at(file, same), found, doubtful: start === end && isAmongStrangers };
  }
  const moved: Place[] = [];
  for (const { path, before: old, after: blob } of isTelling ? changes.slice(0, MAX_FILES) : []) {
    if (blob === undefined || path === file?.path) continue;
    const arrived = occurrences(await linesOf(sources, blob), text);
    if (arrived.length > 0 && occurrences(await linesOf(sources, old), text).length === 0)
      moved.push(...arrived.map((each) => at({ path, blob }, each)));
  }
  if (moved[0] && moved.length === 1) return { place: moved[0], found: "code" };
  const edited = editedForm(before, after, span, isTelling);
  const isRefused = rivals.length > 0 && twins.some(([first]) => first === edited?.[0]);
  if (file && edited && !isRefused) return { place: at(file, edited), found: "similarity", weak: true };
  return {
    candidates: [...moved, ...(file ? twins.map((twin) => at(file, twin)) : [])].slice(0, CANDIDATES),
  };
}

/** Blank lines come and go. */
function textIn({ lines }: Lines, [first, last]: Span): string[] {
  return lines.slice(first, last + 1).filter(Boolean);
}

function occurrences({ lines }: Lines, text: string[]): Span[] {
  const filled = [...lines.keys()].filter((index) => lines[index] !== "");
  const found: Span[] = [];
  for (const [at, first] of filled.entries()) {
    if (found.length <= MAX_TWINS && text.every((line, step) => lines[filled[at + step] ?? -1] === line))
      found.push([first, filled[at + text.length - 1] ?? first]);
  }
  return found;
}

/** Of several that read the same, the one whose surroundings fit this span better than they fit any of its twins. */
function sameAmong(
  before: Lines,
  after: Lines,
  span: Span,
  { rivals, twins }: { rivals: Span[]; twins: Span[] },
): Span | undefined {
  const map = lineMap(before, after);
  const above = (old: Span, now: Span): number => agreement(before, after, old[0], now[0], -1);
  const below = (old: Span, now: Span): number => agreement(before, after, old[1], now[1], 1);
  const fit = (old: Span, now: Span): number =>
    above(old, now) +
    below(old, now) +
    // Where all twins are still there, their order tells them apart.
    (twins.length === rivals.length + 1 && map[old[0]] === now[0] ? 0.5 : 0);
  const [best, second] = twins.map((twin) => ({ twin, fit: fit(span, twin) })).sort((a, b) => b.fit - a.fit);
  if (!best || best.fit === 0 || best.fit === second?.fit) return undefined;
  // Where a twin was deleted, what followed it closes up to the one before. So then no side may speak for a rival.
  const measures = twins.length <= rivals.length ? [above, below] : [];
  const isOutdone = (rival: Span): boolean =>
    fit(rival, best.twin) >= best.fit ||
    measures.some((side) => side(rival, best.twin) > side(span, best.twin));
  return rivals.some(isOutdone) ? undefined : best.twin;
}

/** The characters of the nearest lines, in one direction, that both sides have in common up to the first that differs. */
function agreement(before: Lines, after: Lines, old: number, now: number, step: 1 | -1): number {
  const [ours, theirs] = [near(before, old, step), near(after, now, step)];
  const differing = ours.findIndex((line, at) => line !== theirs[at]);
  return ours.slice(0, differing < 0 ? undefined : differing).join("\n").length;
}

/** The lines with text that are nearest to one, in one direction. */
function near({ lines }: Lines, from: number, step: 1 | -1): string[] {
  const beside =
    step > 0
      ? lines.slice(from + 1, from + 1 + 2 * CONTEXT)
      : lines.slice(Math.max(0, from - 2 * CONTEXT), from).reverse();
  return beside.filter(Boolean).slice(0, CONTEXT);
}

/** The line that is `count` lines with text away from one, in the direction of `limit` and no further. */
function widened({ lines }: Lines, from: number, count: number, limit: number): number {
  const step = Math.sign(limit - from);
  const onTheWay = Array.from({ length: Math.abs(limit - from) }, (_, at) => from + step * (at + 1));
  return (
    onTheWay
      .filter((index) => lines[index] !== "")
      .slice(0, count)
      .at(-1) ?? from
  );
}

/** The lines most like the span among those that no other old line became, and that no other old lines are more like. */
function editedForm(before: Lines, after: Lines, span: Span, isTelling: boolean): Span | undefined {
  const [first, last] = span;
  const [map, back] = [lineMap(before, after), lineMap(after, before)];
  const isFirm = (index: number): boolean => map[index] !== -1 && before.lines[index] !== "";
  const indexes = [...map.keys()];
  const [above, below] = [indexes.slice(0, first).findLast(isFirm), indexes.slice(last + 1).find(isFirm)];
  const gap: Span = [
    above === undefined ? 0 : (map[above] ?? 0) + 1,
    below === undefined ? after.lines.length - 1 : (map[below] ?? 0) - 1,
  ];
  const kept = indexes.slice(first, last + 1).filter(isFirm);
  const isFree = (index: number): boolean =>
    after.lines[index] === "" ||
    back[index] === -1 ||
    ((back[index] ?? 0) >= first && (back[index] ?? 0) <= last);
  const windows = (lines: Lines, [from, to]: Span, free: (index: number) => boolean): Span[] => {
    const starts = [...lines.lines.keys()]
      .slice(from, to + 1)
      .filter((index) => free(index) && lines.lines[index] !== "");
    return starts.slice(0, MAX_COMPARED_LINES / (last - first + 1)).map((start): Span => {
      let end = start;
      while (end < Math.min(to, start + last - first) && free(end + 1)) end++;
      while (lines.lines[end] === "") end--;
      return [start, end];
    });
  };
  const [head, tail] = [kept[0], kept.at(-1)];
  // Lines may have been put in between those that stayed.
  const stretched: Span[] =
    head === undefined || tail === undefined
      ? []
      : [
          [
            widened(after, map[head] ?? 0, textIn(before, [first, head]).length - 1, gap[0]),
            widened(after, map[tail] ?? 0, textIn(before, [tail, last]).length - 1, gap[1]),
          ],
        ];
  const bagOf = (lines: Lines, each: Span): ReturnType<typeof sequenceBag> =>
    sequenceBag(partsOf(textIn(lines, each).join(" ")));
  const ours = bagOf(before, span);
  const pick = (options: Span[], needed: number): Span | undefined => {
    const [best, ...others] = options
      .map((option) => ({ option, score: dice(overlap(ours, bagOf(after, option))) }))
      .sort((a, b) => b.score - a.score);
    const isApart = (one: Span, other: Span): boolean => one[1] < other[0] || other[1] < one[0];
    if (
      !best ||
      best.score < needed ||
      others.some(({ option, score }) => score === best.score && isApart(option, best.option))
    )
      return undefined;
    const theirs = bagOf(after, best.option);
    const rivals = windows(before, [0, before.lines.length - 1], (index) => !isFirm(index)).filter((rival) =>
      isApart(rival, span),
    );
    return rivals.some((rival) => dice(overlap(bagOf(before, rival), theirs)) >= best.score)
      ? undefined
      : best.option;
  };
  const keepsMost =
    kept.length > 1 &&
    kept.map((index) => before.lines[index]).join("").length * 2 >= textIn(before, span).join("").length;
  return (
    (keepsMost ? stretched[0] : undefined) ??
    pick([...stretched, ...windows(after, gap, isFree)], ALIKE.inPlace) ??
    (isTelling ? pick(windows(after, [0, after.lines.length - 1], isFree), ALIKE.moved) : undefined)
  );
}
