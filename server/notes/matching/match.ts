import { groupBy } from "../groups.ts";
import { pace } from "../pace.ts";
import type { SourceFile } from "../sources.ts";
import { bagOf, byRarity, dice, overlap, type Weigh } from "./bag.ts";
import { type Entity, entitiesOf } from "./entity.ts";
import { pathLikeness } from "./paths.ts";
import { type Resemblance, resemblance } from "./resemblance.ts";
import { CONVINCING, type Evidence, scoreOf } from "./score.ts";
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

interface Pair {
  before: Entity;
  after: Entity;
  resemblance: Resemblance;
  evidence?: Evidence;
  score: number;
}

/** Sure matches come first, because each one is evidence for those after it. */
const ROUNDS = [CONVINCING + 5, CONVINCING + 3, CONVINCING + 1.5, CONVINCING, CONVINCING];
/** Two targets this close in points cannot be told apart. */
const TIE = 0.02;
const CANDIDATE = CONVINCING / 2;
const MAX_CANDIDATES = 5;

/** Matches all symbols of some files, one to one, with those of some files after a change. */
export async function matchSymbols(before: SourceFile[], after: SourceFile[]): Promise<Matching> {
  const [olds, news] = [before.flatMap(entitiesOf), after.flatMap(entitiesOf)];
  matchUntouched(olds, news);
  const [departures, arrivals] = [olds.filter(isOpen), news.filter(isOpen)];
  const fates = new Map(
    olds.map((old): [Entity, Fate] => [
      old,
      { before: old, after: old.partner, extracted: [], candidates: [] },
    ]),
  );
  if (departures.length === 0 || arrivals.length === 0)
    return { fates: [...fates.values()], added: arrivals };

  const weigh = await rarityAmong([...departures, ...news]);
  const shortlist = new Shortlist(arrivals, weigh);
  const pairs: Pair[] = [];
  for (const old of departures) {
    await pace();
    for (const now of shortlist.for(old)) {
      pairs.push({
        before: old,
        after: now,
        resemblance: resemblance(old, now, shortlist.helpersOf(now), weigh),
        score: 0,
      });
    }
  }

  const surroundings = new Surroundings(successorsOf(before, after));
  for (const needed of ROUNDS) {
    await pace();
    const open = pairs.filter((pair) => isOpen(pair.before) && isOpen(pair.after));
    settle(
      open.filter((pair) => pair.before.role === "container"),
      needed,
      surroundings,
    );
    settle(
      open.filter((pair) => pair.before.role !== "container"),
      needed,
      surroundings,
    );
  }

  const known = new Set(olds.map(({ address }) => address));
  for (const [old, options] of groupBy(pairs, (pair) => pair.before)) {
    const chosen =
      options.find((pair) => pair.after === old.partner) ?? mergedInto(options, known, surroundings);
    const helpers = chosen ? shortlist.helpersOf(chosen.after) : [];
    fates.set(old, {
      before: old,
      after: chosen?.after,
      evidence: chosen?.evidence,
      extracted: helpers.filter((helper) => isOpen(helper) && isTakenFrom(old, helper, weigh)),
      candidates: chosen ? [] : candidatesAmong(options),
    });
  }
  return { fates: [...fates.values()], added: arrivals.filter(isOpen) };
}

function isOpen(entity: Entity): boolean {
  return entity.partner === undefined;
}

function join(before: Entity, after: Entity): void {
  before.partner = after;
  after.partner = before;
}

function matchUntouched(olds: Entity[], news: Entity[]): void {
  const byAddress = groupBy(news, ({ address }) => address);
  for (const old of olds) {
    const { text } = old;
    const same = byAddress.get(old.address)?.find((now) => isOpen(now) && now.text === text);
    if (same) join(old, same);
  }
}

async function rarityAmong(entities: Entity[]): Promise<Weigh> {
  const bags = [];
  for (const entity of entities) {
    await pace();
    if (entity.role !== "container") bags.push(entity.profile.terms);
  }
  return byRarity(bags);
}

/** Which file each one lives on as: itself, or the new file that declares most of the same names. */
function successorsOf(before: SourceFile[], after: SourceFile[]): Map<SourceFile, SourceFile> {
  const namesIn = (file: SourceFile): string[] => file.outline.symbols.map(({ name }) => name);
  const added = after.filter((file) => !before.some(({ path }) => path === file.path));
  const successors = new Map<SourceFile, SourceFile>();
  for (const file of before) {
    const likeness = (other: SourceFile): number =>
      dice(overlap(bagOf(namesIn(file)), bagOf(namesIn(other)))) + pathLikeness(file.path, other.path);
    const successor =
      after.find(({ path }) => path === file.path) ??
      added.filter((other) => likeness(other) >= 1).sort((a, b) => likeness(b) - likeness(a))[0];
    if (successor) successors.set(file, successor);
  }
  return successors;
}

function rescore(pairs: Pair[], surroundings: Surroundings): Pair[] {
  for (const pair of pairs) {
    pair.evidence = { ...pair.resemblance, ...surroundings.contextOf(pair.before, pair.after) };
    pair.score = scoreOf(pair.evidence);
  }
  return pairs.sort((a, b) => b.score - a.score);
}

/** Matches the pairs that have enough points, best first. */
function settle(pairs: Pair[], needed: number, surroundings: Surroundings): void {
  const options = groupBy(rescore(pairs, surroundings), (pair) => pair.before);
  for (const { before, after, score } of pairs) {
    if (score < needed) return;
    if (!isOpen(before) || !isOpen(after)) continue;
    const isRival = (other: Pair): boolean =>
      other.after !== after && isOpen(other.after) && other.score > score - TIE;
    if (options.get(before)?.some(isRival)) continue;
    join(before, after);
    surroundings.learn(before, after);
  }
}

/** Copies of one function can be merged into a single new one, which then continues them all. */
function mergedInto(options: Pair[], known: Set<string>, surroundings: Surroundings): Pair | undefined {
  const [best] = rescore(options, surroundings);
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
