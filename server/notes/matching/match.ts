import { groupBy } from "../groups.ts";
import { pace } from "../pace.ts";
import type { SourceFile } from "../sources.ts";
import { type Bag, byRarity, overlap, type Weigh } from "./bag.ts";
import { type Entity, entitiesOf, isOpen, join } from "./entity.ts";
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
  /** Missing when its text and address are the same as before. */
  evidence?: Evidence;
  /** New symbols that took over part of its code. */
  extracted: Entity[];
  /** What it may have become, when nothing convinces, likeliest first. */
  candidates: Entity[];
}

/** The points that make a symbol worth offering to a person. */
const CANDIDATE = 0.5;
const MAX_CANDIDATES = 5;

/** Matches all symbols of some files, one to one, with those of some files after a change. */
export async function matchSymbols(before: SourceFile[], after: SourceFile[]): Promise<Matching> {
  const [olds, news] = [before.flatMap(entitiesOf), after.flatMap(entitiesOf)];
  matchUntouched(olds, news);
  const [departures, arrivals] = [olds.filter(isOpen), news.filter(isOpen)];
  const fates = new Map<Entity, Fate>();
  for (const old of olds) fates.set(old, { before: old, after: old.partner, extracted: [], candidates: [] });

  if (departures.length > 0 && arrivals.length > 0) {
    const weigh = await rarityAmong([...departures, ...news]);
    const known = new Set(olds.map(({ address }) => address));
    const shortlist = new Shortlist(arrivals, weigh);
    const pairs = await pairUp(departures, shortlist, weigh);
    await settle(pairs, new Surroundings(before, after));
    for (const [old, options] of groupBy(pairs, (pair) => pair.before)) {
      options.sort((a, b) => b.score - a.score);
      const chosen = options.find((pair) => pair.after === old.partner) ?? mergedInto(options, known);
      const helpers = chosen ? shortlist.helpersOf(chosen.after) : [];
      fates.set(old, {
        before: old,
        after: chosen?.after,
        evidence: chosen?.evidence,
        extracted: helpers.filter((helper) => isOpen(helper) && isTakenFrom(old, helper, weigh)),
        candidates: chosen ? [] : candidatesAmong(options),
      });
    }
  }
  return { fates: [...fates.values()], added: arrivals.filter(isOpen) };
}

function matchUntouched(olds: Entity[], news: Entity[]): void {
  const byAddress = groupBy(news, ({ address }) => address);
  for (const old of olds) {
    const { text } = old;
    const namesakes = byAddress.get(old.address) ?? [];
    const index = namesakes.findIndex((now) => now.text === text);
    for (const same of index < 0 ? [] : namesakes.splice(index, 1)) join(old, same);
  }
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
