import type { Found } from "../../protocol/notes.ts";
import { groupBy } from "../groups.ts";
import { pace } from "../pace.ts";
import type { SourceFile } from "../sources.ts";
import { type Bag, byRarity, overlap, type Weigh } from "./bag.ts";
import { type Entity, entitiesOf, isOpen } from "./entity.ts";
import { isOnlyReformatted, matchLightlyEdited, matchUntouched } from "./evident.ts";
import { resemblance } from "./resemblance.ts";
import { CONVINCING, type Evidence } from "./score.ts";
import { type Pair, settle } from "./settle.ts";
import { Shortlist } from "./shortlist.ts";
import { Surroundings } from "./surroundings.ts";

export interface Matching {
  fates: Fate[];
  added: Entity[];
}

/** What became of one symbol. */
export interface Fate {
  before: Entity;
  after?: Entity;
  /** Missing when its code and address are the same as before. */
  found?: Found;
  /** No other file could hold a better match. */
  sure: boolean;
  /** It convinces, but not by much. */
  weak?: boolean;
  /** New symbols that took over part of its code. */
  extracted?: Entity[];
  /** What it may have become, when nothing convinces, likeliest first. */
  candidates?: Entity[];
}

const STRONG = CONVINCING + 2.5;
/** The points that make a symbol worth offering to a person. */
const CANDIDATE = 0.5;
const MAX_CANDIDATES = 5;

/**
 * Matches all symbols of some files, one to one, with those of some files after a change.
 * It stops as soon as the wanted ones are matched, and says nothing of the others.
 */
export async function matchSymbols(
  before: SourceFile[],
  after: SourceFile[],
  isWanted: (old: Entity) => boolean = () => true,
): Promise<Matching> {
  const [olds, news] = [before.flatMap(entitiesOf), after.flatMap(entitiesOf)];
  const wanted = olds.filter(isWanted);
  const isUnsettled = (): boolean => wanted.some(isOpen) && news.some(isOpen);
  matchUntouched(olds, news);
  const touched = new Set(olds.filter(isOpen));
  if (isUnsettled()) await matchLightlyEdited([...touched], news.filter(isOpen));

  let weighed = new Map<Entity, Fate>();
  if (isUnsettled()) {
    const surroundings = new Surroundings(before, after);
    for (const old of touched) {
      await pace();
      if (old.partner) surroundings.learn(old, old.partner);
    }
    weighed = await weighUp(olds, news, surroundings);
  }
  const evident = (old: Entity): Fate => ({
    before: old,
    after: old.partner,
    found: touched.has(old) && !isOnlyReformatted(old) ? "name" : undefined,
    sure: !isOpen(old),
  });
  return { fates: wanted.map((old) => weighed.get(old) ?? evident(old)), added: news.filter(isOpen) };
}

/** Settles the symbols that are still open by their scores. */
async function weighUp(
  olds: Entity[],
  news: Entity[],
  surroundings: Surroundings,
): Promise<Map<Entity, Fate>> {
  const departures = olds.filter(isOpen);
  const weigh = await rarityAmong([...departures, ...news]);
  const shortlist = new Shortlist(news.filter(isOpen), weigh);
  const pairs = await pairUp(departures, shortlist, weigh);
  await settle(pairs, surroundings);

  const known = new Set(olds.map(({ address }) => address));
  const fates = new Map<Entity, Fate>();
  for (const [before, options] of groupBy(pairs, (pair) => pair.before)) {
    options.sort((a, b) => b.score - a.score);
    const {
      after,
      evidence,
      score = 0,
    } = options.find((pair) => pair.after === before.partner) ?? mergedInto(options, known) ?? {};
    if (!after || !evidence) {
      fates.set(before, { before, sure: false, candidates: candidatesAmong(options) });
      continue;
    }
    fates.set(before, {
      before,
      after,
      found: before.address === after.address ? "name" : foundBy(evidence),
      weak: before.address !== after.address && !isStrong(evidence, score),
      sure: isSure(evidence),
      extracted: shortlist
        .helpersOf(after)
        .filter((helper) => isOpen(helper) && isTakenFrom(before, helper, weigh)),
    });
  }
  return fates;
}

function isSure({ home, sameName, body, substance }: Evidence): boolean {
  return home === 1 && (sameName ? body >= 0.7 : body >= 0.95 && substance >= 0.5);
}

/** Sibling functions are often written from one pattern, and score well without being the same. */
function isStrong({ sameName, body }: Evidence, score: number): boolean {
  return score >= STRONG && (sameName === 1 || body >= 0.8);
}

function foundBy({ sameBody, substance, body }: Evidence): Found {
  if (sameBody && substance > 0) return "code";
  return body >= 0.5 ? "similarity" : "context";
}

async function rarityAmong(entities: Entity[]): Promise<Weigh> {
  const bags: Bag[] = [];
  for (const entity of entities) {
    await pace();
    if (entity.role !== "container") bags.push(entity.profile.terms);
  }
  return byRarity(bags);
}

async function pairUp(departures: Entity[], shortlist: Shortlist, weigh: Weigh): Promise<Pair[]> {
  const pairs: Pair[] = [];
  for (const before of departures) {
    await pace();
    for (const after of shortlist.for(before)) {
      const wrapper = shortlist.wrapperOf(before, after);
      const alike = resemblance(before, after, shortlist.helpersOf(after), weigh);
      pairs.push({ before, after, wrapper, resemblance: alike, score: 0 });
    }
  }
  return pairs;
}

/** Copies of one function can be merged into a single new one, which then continues them all. */
function mergedInto([best]: Pair[], known: Set<string>): Pair | undefined {
  if (!best?.after.partner || known.has(best.after.address)) return undefined;
  const { body, sameName } = best.resemblance;
  return best.score >= CONVINCING + 1 && sameName && body >= 0.7 ? best : undefined;
}

function isTakenFrom(old: Entity, helper: Entity, weigh: Weigh): boolean {
  const { shared, second } = overlap(old.profile.terms, helper.profile.terms, weigh);
  return shared > 0 && shared >= 0.5 * second;
}

function candidatesAmong(options: Pair[]): Entity[] {
  const plausible = options.filter(({ score }) => score >= CANDIDATE);
  return plausible.slice(0, MAX_CANDIDATES).map(({ after }) => after);
}
