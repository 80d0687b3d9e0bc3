import type { Found } from "../protocol/notes.ts";
import { ChangedWords, searchWords } from "./changed-words.ts";
import { groupBy, highest } from "./groups.ts";
import { mayBeSource } from "./languages/index.ts";
import type { Entity } from "./matching/entity.ts";
import { type Fate, matchSymbols } from "./matching/match.ts";
import { type Outcome, type Place, placeIn } from "./place.ts";
import { type Change, type Sources, versionsOf } from "./sources.ts";

/** A file with symbols that its own next version does not account for. */
interface Search {
  own: Change;
  places: Place[];
  /** For each of those symbols, its name and the words to look for. */
  missing: { name: string; words: Set<string> }[];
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
  const searches: Search[] = [];
  const byPath = new Map(changes.map((change) => [change.path, change]));
  for (const [path, inFile] of groupBy(places, (place) => place.path)) {
    const own = byPath.get(path) ?? { path };
    const fates = await fatesIn(sources, own, []);
    const doubtful = new Map<Fate, Place[]>();
    for (const place of inFile) {
      const fate = fates.get(place.symbol?.nameStart);
      outcomes.set(place, fate ? outcomeOf(fate) : await byAddress(sources, own, place));
      if (fate && !isSure(fate)) doubtful.set(fate, [...(doubtful.get(fate) ?? []), place]);
    }
    if (doubtful.size > 0 && changes.length > 1) searches.push(searchFor(own, doubtful));
  }
  if (searches.length === 0) return outcomes;

  const wanted = new Set(searches.flatMap(({ fileWords }) => [...fileWords]));
  const index = await ChangedWords.index(
    sources,
    changes.filter(({ path }) => mayBeSource(path)),
    wanted,
  );
  for (const search of searches) {
    const fates = await fatesIn(sources, search.own, relatedFiles(index, search));
    for (const place of search.places) outcomes.set(place, outcomeOf(fates.get(place.symbol?.nameStart)));
  }
  return outcomes;
}

/** What became of the symbols of one file, by the offset of their names. */
async function fatesIn(
  sources: Sources,
  own: Change,
  related: Change[],
): Promise<Map<number | undefined, Fate>> {
  const changes = [own, ...related];
  const { fates } = await matchSymbols(
    await sources.parseAll(versionsOf(changes, "before")),
    await sources.parseAll(versionsOf(changes, "after")),
  );
  const ofOwn = fates.filter(({ before }) => before.file.path === own.path);
  return new Map(ofOwn.map((fate) => [fate.before.symbol.nameStart, fate]));
}

/** No other file could hold a better match. */
function isSure({ after, evidence }: Fate): boolean {
  if (!after || !evidence) return after !== undefined;
  return evidence.home === 1 && evidence.body >= (evidence.sameName ? 0.7 : 0.95);
}

function searchFor(own: Change, doubtful: Map<Fate, Place[]>): Search {
  const entities = [...doubtful.keys()].map(({ before }) => before);
  return {
    own,
    places: [...doubtful.values()].flat(),
    missing: entities.map(({ name, text, symbol }) => ({
      name,
      words: searchWords(`${symbol.container} ${text}`),
    })),
    fileWords: searchWords(entities[0]?.file.outline.text ?? ""),
  };
}

function relatedFiles(index: ChangedWords, { own, missing, fileWords }: Search): Change[] {
  const rankings = missing
    .slice(0, MAX_RELATED * 5)
    .flatMap(({ name, words }) => [
      index.holding("after", words, TARGETS),
      index.holding("after", new Set([name]), CALLERS),
      index.holding("before", words, RIVALS),
      index.holding("before", new Set([name]), CALLERS),
    ]);
  if (own.after === undefined) rankings.push(index.holding("after", fileWords, RIVALS));
  const votes = new Map<Change, number>();
  for (const ranking of rankings) {
    for (const [rank, file] of ranking.entries())
      votes.set(file, Math.max(votes.get(file) ?? 0, 1 / (rank + 1)));
  }
  votes.delete(own);
  return highest(votes, MAX_RELATED);
}

/** All that is left to go by when damage took the old version of the file. */
async function byAddress(sources: Sources, own: Change, { symbol }: Place): Promise<Outcome> {
  const [file] = await sources.parseAll(versionsOf([own], "after"));
  const candidates = (file?.outline.symbols ?? [])
    .filter(({ name, container }) => name === symbol?.name && container === symbol.container)
    .flatMap((namesake) => (file ? [placeIn(file, namesake)] : []));
  const [place, ...others] = candidates;
  return place && others.length === 0 ? { place, found: "name" } : { candidates };
}

function outcomeOf(fate: Fate | undefined): Outcome {
  if (!fate?.after) return { candidates: fate?.candidates.map(placeOf) ?? [] };
  return {
    place: placeOf(fate.after),
    found: foundBy(fate),
    extracted: fate.extracted.map(({ name }) => name),
  };
}

function placeOf({ file, symbol }: Entity): Place {
  return placeIn(file, symbol);
}

function foundBy({ before, after, evidence }: Fate): Found | undefined {
  if (!evidence) return undefined;
  if (before.address === after?.address) return "name";
  if (evidence.sameBody && evidence.substance > 0) return "code";
  return evidence.body >= 0.5 ? "similarity" : "context";
}
