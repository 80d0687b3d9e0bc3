/** Decides which symbol after a change is which symbol from before it. */
import { pace } from "../../base/pace.ts";
import type { Found } from "../../protocol/notes.ts";
import { groupBy } from "../groups.ts";
import type { Doubts } from "../place.ts";
import type { SourceFile } from "../sources.ts";
import { type Bag, byRarity, overlap, type Weigh } from "./bag.ts";
import { entitiesOf, type Entity, isOpen, join } from "./entity.ts";
import { isOnlyReformatted, matchLightlyEdited, matchUntouched } from "./evident.ts";
import { likenessToSiblings, resemblance } from "./resemblance.ts";
import { type Evidence, evidenceFor, type Pair, scoreOf } from "./score.ts";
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
  doubts?: Doubts;
  /** New symbols that took over part of its code. */
  extracted?: Entity[];
  /** What it may have become, when nothing convinces, likeliest first. */
  candidates?: Entity[];
}

/** A match needs this many points. */
const CONVINCING = 4.4;
const STRONG = CONVINCING + 2.5;
/** The points that make a symbol worth offering to a person. */
const CANDIDATE = 0.5;
const MAX_CANDIDATES = 5;
/** A runner-up this close in points might as well be the one. */
const CLOSE = 1.5;
/** Smaller bodies are written alike by chance. */
const TELLING = 2 / 3;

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
    const match = options.find((pair) => pair.after === before.partner) ?? mergedInto(options, known);
    if (!match?.evidence) {
      fates.set(before, { before, sure: false, candidates: candidatesAmong(options) });
      continue;
    }
    const { after, evidence } = match;
    fates.set(before, {
      before,
      after,
      found: before.address === after.address ? "name" : foundBy(evidence),
      doubts: before.address === after.address ? undefined : doubtsAbout(match, evidence, options),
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
function doubtsAbout({ before, after, score }: Pair, evidence: Evidence, options: Pair[]): Doubts {
  const { sameName, sameBody, body, substance, home, pattern, callers } = evidence;
  const isTelling = substance >= TELLING || (sameName && before.symbol.container === after.symbol.container);
  const onlyAlike = !(isTelling && (sameName || sameBody));
  const isContested = options.some((other) => isOpen(other.after) && other.score > score - CLOSE);
  const isAnySibling = pattern >= 0.9 && !sameName && !sameBody && callers === 0;
  // A name such as `toString` gives a small function many points, wherever it is.
  const isSlight = score < STRONG || !(isTelling || sameBody);
  return {
    onlyAlike,
    weak: score < STRONG || !(sameName || body >= 0.8),
    doubtful: isContested || isAnySibling || (onlyAlike && !home && isSlight),
  };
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
  const byName = groupBy(departures, ({ name }) => name);
  const byAddress = groupBy(departures, ({ address }) => address);
  const bySignature = groupBy(departures, ({ signature }) => signature);
  for (const before of departures) {
    await pace();
    const namesakes = shortlist.namesakesOf(before);
    const heirs = namesakes.filter(({ signature }) => signature === before.signature);
    const isSole = namesakes.length === 1 && byName.get(before.name)?.length === 1;
    const usual = likenessToSiblings(before, weigh);
    for (const after of shortlist.for(before)) {
      const isHeir = heirs.includes(after);
      const forerunners = isHeir ? [] : (bySignature.get(after.signature) ?? []);
      // Overloads all mention their name, so among them only the signature tells which one took in another.
      const formerSelves =
        before.address === after.address ? forerunners : (byAddress.get(after.address) ?? []);
      const users = formerSelves.filter(
        (outer) => outer.encloses(before) || outer.profile.mentions.has(before.token),
      );
      pairs.push({
        before,
        after,
        namesakes,
        heirs: isHeir ? [] : heirs,
        forerunners,
        wrappers: [...shortlist.wrappersOf(before, after), ...users],
        hasSoleName: isSole && namesakes[0] === after,
        resemblance: resemblance(before, after, shortlist.helpersOf(after), usual, weigh),
        score: 0,
      });
    }
  }
  return pairs;
}

/** Copies of one function can be merged into a single new one, which then continues them all. */
function mergedInto([best]: Pair[], known: Set<string>): Pair | undefined {
  if (!best?.after.partner || known.has(best.after.address)) return undefined;
  // Overloads are no copies of each other.
  if (best.after.partner.address === best.before.address) return undefined;
  const {
    parent,
    partner,
    symbol: { container },
  } = best.after;
  // A member that came along with its own container is no new one.
  const cameAlong =
    container === partner.symbol.container ||
    (partner.parent !== undefined && partner.parent.partner === parent);
  if (container && cameAlong && container !== best.before.symbol.container) return undefined;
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

/** Sure matches come first, because each one is evidence for those after it. */
const ROUNDS = [9, 6, 3, 1.5, 0, 0].map((margin) => CONVINCING + margin);
/** Two targets this close in points cannot be told apart. */
const TIE = 0.02;
/** Nor can two with new names and changed code, which were written from one pattern. */
const TIE_OF_TWINS = 0.3;

/** Joins the pairs that convince, one to one, best first. In each round containers go before their members. */
async function settle(pairs: Pair[], surroundings: Surroundings): Promise<void> {
  const containers = pairs.filter(({ before }) => before.role === "container");
  const members = pairs.filter(({ before }) => before.role !== "container");
  for (const needed of ROUNDS) {
    await settleRound(containers, needed, surroundings);
    await settleRound(members, needed, surroundings);
  }
  // A symbol that was rewritten from scratch is still the one of that name in that place.
  const namesakes = pairs.filter(
    ({ before, after }) =>
      before.address === after.address ||
      (before.name === after.name && after.parent !== undefined && before.parent?.partner === after.parent),
  );
  await settleRound(namesakes, -Infinity, surroundings);
  // What is left over is ranked once more, for a merge or for a person to pick from.
  await rank(
    pairs.filter(({ before }) => isOpen(before)),
    surroundings,
  );
}

async function settleRound(pairs: Pair[], needed: number, surroundings: Surroundings): Promise<void> {
  const open = await rank(
    pairs.filter(({ before, after }) => isOpen(before) && isOpen(after)),
    surroundings,
  );
  const options = groupBy(open, (pair) => pair.before);
  for (const { before, after, score, resemblance: alike } of open) {
    if (score < needed) return;
    if (!isOpen(before) || !isOpen(after)) continue;
    const tie = alike.sameName || alike.sameBody ? TIE : TIE_OF_TWINS;
    const isRival = (other: Pair): boolean =>
      other.after !== after && isOpen(other.after) && other.score > score - tie;
    if (options.get(before)?.some(isRival)) continue;
    join(before, after);
    surroundings.learn(before, after);
    await pace();
  }
}

async function rank(pairs: Pair[], surroundings: Surroundings): Promise<Pair[]> {
  for (const [index, pair] of pairs.entries()) {
    if (index % 256 === 0) await pace();
    pair.evidence = evidenceFor(pair, surroundings.contextOf(pair.before, pair.after));
    pair.score = scoreOf(pair.evidence);
  }
  return pairs.sort((a, b) => b.score - a.score);
}
