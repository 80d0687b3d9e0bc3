import { posix } from "node:path";
import { blobId } from "../store/objects.ts";
import { ChangedWords, searchWords } from "./changed-words.ts";
import { groupBy } from "./groups.ts";
import { type Bag, dice, overlap, sequenceBag } from "./matching/bag.ts";
import { pathLikeness } from "./matching/resemblance.ts";
import { wordsOf } from "./matching/tokens.ts";
import type { Outcome } from "./place.ts";
import { addsOrDeletes, type Change, type Sources, type Version, versionsOf } from "./sources.ts";

const EMPTY_BLOB = blobId("");
/** The likeness of contents, plus a share of that of the paths, which a renamed file must reach. */
const RENAMED = 0.65;
const PATH_SHARE = 0.35;
const PLAUSIBLE = 0.2;
const UNLIKE = 0.3;
const CANDIDATES = 5;
const MAX_COMPARED = 1024 * 1024;

/** By old path, the files that were moved with their contents unchanged. It reads none of them. */
export function exactMoves(changes: Change[], paths: Set<string>): Map<string, Version> {
  const deletions = changes.filter(({ after }) => after === undefined);
  const deleted = versionsOf(deletions, "before");
  const departures = groupBy(deleted, ({ blob }) => blob);
  const arrivals = groupBy(versionsOf(changes, "after"), ({ blob }) => blob);
  const moves = new Map<string, Version>();
  for (const file of deleted.filter(({ path }) => paths.has(path))) {
    const target = closest(file, arrivals.get(file.blob));
    if (!target) continue;
    const isNamesake = posix.basename(target.path) === posix.basename(file.path);
    // Of several copies that are gone, only the closest moved there.
    const isMutual = closest(target, departures.get(file.blob)) === file;
    // Being empty is no likeness at all.
    const isTelling = file.blob !== EMPTY_BLOB || isNamesake || changes.length === 2;
    if (isMutual && isTelling) moves.set(file.path, target);
  }
  return moves;
}

/** By old path, what became of changed files that did not move unchanged. */
export async function followFiles(
  sources: Sources,
  changes: Change[],
  paths: Set<string>,
): Promise<Map<string, Outcome>> {
  const outcomes = new Map<string, Outcome>();
  const arrivals = groupBy(versionsOf(changes, "after"), ({ blob }) => blob);
  const gone = new Map<Version, Set<string>>();
  for (const { path, before, after } of changes) {
    if (!paths.has(path) || before === undefined) continue;
    const file = { path, blob: before };
    if (after === undefined) gone.set(file, searchWords(await sources.text(before)));
    else outcomes.set(path, await editedFile(sources, file, { path, blob: after }, arrivals.get(before)));
  }
  if (gone.size === 0) return outcomes;

  const whole = changes.filter(addsOrDeletes);
  const wanted = new Set([...gone.values()].flatMap((words) => [...words]));
  const index = await ChangedWords.index(sources, whole, wanted);
  const namesakes = new Namesakes(whole);
  for (const [file, words] of gone) {
    const near = namesakes.around(file);
    const alike = (side: "before" | "after"): Version[] =>
      versionsOf([...new Set([...near, ...index.holding(side, words, CANDIDATES)])], side);
    outcomes.set(file.path, await renamedFile(sources, file, alike("after"), alike("before")));
  }
  return outcomes;
}

/** A file stays at its path, unless its contents went elsewhere and something unlike them took its name. */
async function editedFile(
  sources: Sources,
  before: Version,
  after: Version,
  copies: Version[] | undefined,
): Promise<Outcome> {
  const copy = closest(before, copies);
  const isDisplaced = copy && before.blob !== EMPTY_BLOB && (await likeness(sources, before, after)) < UNLIKE;
  return isDisplaced ? { place: copy, found: "file" } : { place: after };
}

async function renamedFile(
  sources: Sources,
  file: Version,
  options: Version[],
  rivals: Version[],
): Promise<Outcome> {
  const [best, ...others] = await ranked(sources, file, options);
  if (!best) return { candidates: [] };
  const [claimant] = await ranked(sources, best.version, rivals);
  if (best.score >= RENAMED && best.score >= (claimant?.score ?? 0))
    return { place: best.version, found: "file" };
  return {
    candidates: [best, ...others].filter(({ score }) => score >= PLAUSIBLE).map(({ version }) => version),
  };
}

async function ranked(
  sources: Sources,
  file: Version,
  options: Version[],
): Promise<{ version: Version; score: number }[]> {
  const scored = [];
  for (const version of options) {
    const score =
      (await likeness(sources, file, version)) + PATH_SHARE * pathLikeness(file.path, version.path);
    scored.push({ version, score });
  }
  return scored.sort((a, b) => b.score - a.score);
}

async function likeness(sources: Sources, first: Version, second: Version): Promise<number> {
  const termsOf = async ({ blob }: Version): Promise<Bag> =>
    sequenceBag(wordsOf((await sources.text(blob)).slice(0, MAX_COMPARED)));
  return dice(overlap(await termsOf(first), await termsOf(second)));
}

/** Added and deleted files by name. A file that moves mostly keeps its name, which is the quickest way to it. */
export class Namesakes {
  readonly #added: Map<string, Change[]>;
  readonly #deleted: Map<string, Change[]>;

  constructor(changes: Change[]) {
    this.#added = groupBy(
      changes.filter(({ before }) => before === undefined),
      nameOf,
    );
    this.#deleted = groupBy(
      changes.filter(({ after }) => after === undefined),
      nameOf,
    );
  }

  /** The added file that a deleted one most likely became, and then any deleted one that is closer to it. */
  around(deleted: { path: string }): Change[] {
    const target = closest(deleted, this.#added.get(nameOf(deleted)));
    if (!target) return [];
    const rival = closest(target, this.#deleted.get(nameOf(deleted)));
    return rival && rival.path !== deleted.path ? [target, rival] : [target];
  }
}

/** The one whose path is most like the file's. */
export function closest<File extends { path: string }>(
  file: { path: string },
  options: File[] = [],
): File | undefined {
  if (options.length <= 1) return options[0];
  // Thousands of files can be alike, so the common ending of the paths narrows them down first.
  const endings = groupBy(options, ({ path }) => commonEnding(file.path, path));
  const nearest = endings.get(Math.max(...endings.keys())) ?? [];
  return nearest.reduce((a, b) =>
    pathLikeness(file.path, b.path) > pathLikeness(file.path, a.path) ? b : a,
  );
}

function commonEnding(first: string, second: string): number {
  let length = 0;
  while (length < first.length && first.at(-1 - length) === second.at(-1 - length)) length++;
  return length;
}

function nameOf({ path }: { path: string }): string {
  return posix.basename(path);
}
