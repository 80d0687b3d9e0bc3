import { pace } from "../base/pace.ts";
import { ChangedWords, searchWords } from "./changed-words.ts";
import { exactMoves, followFiles, Namesakes } from "./follow-files.ts";
import { followLines } from "./follow-lines.ts";
import { groupBy, highest } from "./groups.ts";
import { mayBeSource } from "./languages/index.ts";
import type { Entity } from "./matching/entity.ts";
import { type Fate, matchSymbols } from "./matching/match.ts";
import { type Outcome, type Place, placeIn } from "./place.ts";
import { type Change, dialectOf, type Sources, versionsOf } from "./sources.ts";

/**
 * Finds places again after a change: two trees in, as the paths that differ, and anchors out.
 * A place whose file did not change has no outcome.
 */
export async function follow(
  sources: Sources,
  changes: Change[],
  places: Place[],
): Promise<Map<Place, Outcome>> {
  const changed = new Set(changes.map(({ path }) => path));
  const touched = places.filter(({ path }) => changed.has(path));
  const moves = exactMoves(changes, new Set(touched.map(({ path }) => path)));
  const outcomes = new Map<Place, Outcome>();
  const [symbols, files]: [Place[], Place[]] = [[], []];
  for (const place of touched) {
    const path = moves.get(place.path)?.path;
    if (path !== undefined && (!place.symbol || dialectOf(path) === dialectOf(place.path))) {
      outcomes.set(place, { place: { ...place, path }, found: "file" });
    } else if (place.lines) {
      outcomes.set(place, await followLines(sources, changes, place, place.lines));
    } else {
      (place.symbol ? symbols : files).push(place);
    }
  }
  const ofFiles = await followFiles(sources, changes, new Set(files.map(({ path }) => path)));
  for (const place of files) outcomes.set(place, ofFiles.get(place.path) ?? { candidates: [] });
  return new Map([...outcomes, ...(await followSymbols(sources, changes, symbols))]);
}

/** Places in one file, by the offset of their symbol's name. */
type Wanted = Map<number | undefined, Place[]>;

/** A file with symbols that its own next version does not account for. */
interface Search {
  own: Change;
  wanted: Wanted;
  /** For each of those symbols, its name as callers write it, and the words to look for. */
  missing: { token: string; words: Set<string> }[];
  fileWords: Set<string>;
}

/** For each missing symbol: where it may have gone, what else may have gone there, and who called it. */
const TARGETS = 6;
const RIVALS = 4;
const CALLERS = 3;
const MAX_RELATED = 40;

/** Finds symbols of changed files again. Other files are read only for a symbol that left its own. */
export async function followSymbols(
  sources: Sources,
  changes: Change[],
  places: Place[],
): Promise<Map<Place, Outcome>> {
  const outcomes = new Map<Place, Outcome>();
  const match = async (own: Change, related: Change[], wanted: Wanted): Promise<Fate[]> => {
    const { fates } = await matchSymbols(
      await sources.parseAll(versionsOf([own, ...related], "before")),
      await sources.parseAll(versionsOf([own, ...related], "after")),
      ({ file, symbol }) => file.path === own.path && wanted.has(symbol.nameStart),
    );
    for (const fate of fates) {
      const outcome = outcomeOf(fate);
      for (const place of wanted.get(fate.before.symbol.nameStart) ?? []) outcomes.set(place, outcome);
    }
    return fates;
  };

  const searches: Search[] = [];
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const namesakes = new Namesakes(changes);
  for (const [path, inFile] of groupBy(places, (place) => place.path)) {
    await pace();
    const own = byPath.get(path) ?? { path };
    const wanted: Wanted = groupBy(inFile, ({ symbol }) => symbol?.nameStart);
    const near = own.after === undefined ? namesakes.around(own) : [];
    const doubtful = (await match(own, near, wanted)).filter(({ sure }) => !sure);
    for (const place of inFile.filter((one) => !outcomes.has(one)))
      outcomes.set(place, await byAddress(sources, own, place));
    if (doubtful.length > 0 && changes.length > 1 + near.length)
      searches.push(searchFor(own, wanted, doubtful));
  }
  if (searches.length === 0) return outcomes;

  const words = new Set(searches.flatMap(({ fileWords }) => [...fileWords]));
  const index = await ChangedWords.index(
    sources,
    changes.filter(({ path }) => mayBeSource(path)),
    words,
  );
  for (const search of searches) await match(search.own, await relatedFiles(index, search), search.wanted);
  return outcomes;
}

function searchFor(own: Change, wanted: Wanted, doubtful: Fate[]): Search {
  const entities = doubtful.map(({ before }) => before);
  return {
    own,
    wanted,
    missing: entities.map(({ token, text, symbol }) => ({
      token,
      words: searchWords(`${symbol.container} ${text}`),
    })),
    fileWords: searchWords(entities[0]?.file.outline.text ?? ""),
  };
}

async function relatedFiles(index: ChangedWords, { own, missing, fileWords }: Search): Promise<Change[]> {
  const votes = new Map<Change, number>();
  const vote = (ranking: Change[]): void =>
    ranking.forEach((file, rank) => votes.set(file, Math.max(votes.get(file) ?? 0, 1 / (rank + 1))));
  if (own.after === undefined) vote(index.holding("after", fileWords, RIVALS));
  for (const { token, words } of missing) {
    await pace();
    vote(index.holding("after", words, TARGETS));
    vote(index.holding("after", new Set([token]), CALLERS));
    vote(index.holding("before", words, RIVALS));
    vote(index.holding("before", new Set([token]), CALLERS));
  }
  votes.delete(own);
  return highest(votes, MAX_RELATED);
}

/** All that is left to go by when damage or a purge took the old version of the file. */
async function byAddress(sources: Sources, own: Change, { symbol }: Place): Promise<Outcome> {
  const candidates = (await sources.parseAll(versionsOf([own], "after"))).flatMap((file) =>
    file.outline.symbols
      .filter(({ name, container }) => name === symbol?.name && container.startsWith(symbol.container))
      .map((namesake) => placeIn(file, namesake)),
  );
  const [place, ...others] = candidates;
  return place && others.length === 0 ? { place, found: "name" } : { candidates };
}

function outcomeOf({ before, after, found, doubts, extracted, candidates = [] }: Fate): Outcome {
  if (!after) return { candidates: candidates.map(placeOf) };
  // What the parser makes of half-typed code can look like anything.
  if (doubts?.weak && after.symbol.broken && !before.symbol.broken) return { candidates: [placeOf(after)] };
  const { kind, startLine, endLine } = before.symbol;
  const doubtful =
    doubts?.doubtful || (kind === "key" && startLine === endLine && before.name !== after.name);
  return { place: placeOf(after), found, ...doubts, doubtful, extracted: extracted?.map(({ name }) => name) };
}

function placeOf({ file, symbol }: Entity): Place {
  return placeIn(file, symbol);
}
