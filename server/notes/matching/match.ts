/** Decides which symbol after a change is which symbol from before it. */
import { pace } from "../../base/pace.ts";
import type { Found } from "../../protocol/notes.ts";
import { groupBy } from "../groups.ts";
import type { Doubts } from "../place.ts";
import type { SourceFile } from "../sources.ts";
import { type Bag, byRarity, overlap, type Weigh } from "./bag.ts";
import { entitiesOf, type Entity, isOpen, join } from "./entity.ts";
import { isOnlyReformatted, matchLightlyEdited, matchUntouched } from "./evident.ts";
import { likenessToSiblings, resemblance, type Resemblance } from "./resemblance.ts";
import { Shortlist } from "./shortlist.ts";
import { type Context, Surroundings } from "./surroundings.ts";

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
  const { sameName, sameBody, body, substance, home } = evidence;
  const isTelling = substance >= TELLING || (sameName && before.symbol.container === after.symbol.container);
  const onlyAlike = !(isTelling && (sameName || sameBody));
  const isContested = options.some((other) => isOpen(other.after) && other.score > score - CLOSE);
  return {
    onlyAlike,
    weak: score < STRONG || !(sameName || body >= 0.8),
    doubtful: isContested || (onlyAlike && !home && score < STRONG),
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
  const bySignature = groupBy(departures, ({ signature }) => signature);
  for (const before of departures) {
    await pace();
    const namesakes = shortlist.namesakesOf(before);
    const heirs = namesakes.filter(({ signature }) => signature === before.signature);
    const isSole = namesakes.length === 1 && byName.get(before.name)?.length === 1;
    const usual = likenessToSiblings(before, weigh);
    for (const after of shortlist.for(before)) {
      const isHeir = heirs.includes(after);
      pairs.push({
        before,
        after,
        namesakes,
        heirs: isHeir ? [] : heirs,
        forerunners: isHeir ? [] : (bySignature.get(after.signature) ?? []),
        wrappers: shortlist.wrappersOf(before, after),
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
  const { container } = best.after.symbol;
  // A member that came along with its own container is no new one.
  if (
    container &&
    container === best.after.partner.symbol.container &&
    container !== best.before.symbol.container
  )
    return undefined;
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

export interface Evidence extends Resemblance, Context {
  /** One of them is only a part of a symbol that carries on. */
  extracted: number;
  /** Another symbol is there to be had that has the old name (a half), or the signature of either (1). */
  passesOver: number;
  /** No other symbol that left or arrived has the name that the two share. */
  soleName: number;
}

/**
 * The points for a pair. Code outweighs a name, so a note stays with its code when the name goes to another.
 * Measures on which unrelated symbols agree a little are squared. The weights are rounded from a fit.
 */
export function scoreOf(is: Evidence): number {
  const name =
    2 * is.name ** 2 +
    1.2 * is.sameName * is.home +
    4 * is.soleName * (1 - is.home) * is.header * is.headerSubstance;
  // A name that lives on is given up only for much the same code, and that of a small value, or of a small function that moved, only for its users.
  const forsaken =
    4 * is.passesOver * (1 - is.body ** 2 * Math.max(is.home, is.substance ** 3) * (1 - is.extracted));
  const newName =
    forsaken +
    4 * Math.max(is.value, 1 - is.home) * (1 - is.callers) * (1 - is.name ** 2) * (1 - is.substance) ** 2;
  const signature = 1.1 * is.header * is.headerSubstance + 1.2 * is.sameHeader;
  const likeness =
    (1.8 * is.body + 3.7 * is.vocabulary ** 2 + 0.9 * is.shape ** 2) * (0.4 + 0.6 * is.substance);
  const identity = 5 * is.sameBody * is.substance * (1 - is.extracted);
  const unlikeness = 5.2 * (1 - Math.max(is.body, is.contained)) ** 2 * is.substance;
  const lookAlike = 4 * is.pattern ** 2 * (1 - is.body) * (1 - is.sameName) * (1 - is.callers);
  const place = 0.5 * is.home + 0.5 * is.neighbours + 1.6 * is.path;
  const relations = 3.3 * is.callers + 2 * is.members - 6 * is.extracted;
  const code = likeness + identity - unlikeness - lookAlike;
  return name - newName + signature + code + is.prose + place + relations;
}

/** A symbol, and one that it may have become. */
export interface Pair {
  before: Entity;
  after: Entity;
  /** Those that arrived under the name of `before`. */
  namesakes: Entity[];
  /** Where the two differ in signature: those that arrived with that of `before`, and those that left with that of `after`. */
  heirs: Entity[];
  forerunners: Entity[];
  /** The namesakes that use `after`. */
  wrappers: Entity[];
  hasSoleName: boolean;
  resemblance: Resemblance;
  /** As of the last round that weighed it. */
  evidence?: Evidence;
  score: number;
}

/** Sure matches come first, because each one is evidence for those after it. */
const ROUNDS = [9, 6, 3, 1.5, 0, 0].map((margin) => CONVINCING + margin);
/** Two targets this close in points cannot be told apart. */
const TIE = 0.02;
/** Nor can two with new names and changed code, which were written from one pattern. */
const TIE_OF_TWINS = 0.3;

/** Joins the pairs that convince, one to one, best first. In each round containers go before their members. */
export async function settle(pairs: Pair[], surroundings: Surroundings): Promise<void> {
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
    const context = surroundings.contextOf(pair.before, pair.after);
    pair.evidence = Object.assign(pair.resemblance, context, {
      extracted: Number(isOnlyPart(pair, context)),
      passesOver: passesOver(pair),
      soleName: Number(pair.hasSoleName),
    });
    pair.score = scoreOf(pair.evidence);
  }
  return pairs.sort((a, b) => b.score - a.score);
}

/** Whether one of the two is code that was taken out of a symbol that lives on, or was put into one. */
function isOnlyPart(pair: Pair, { home }: Context): boolean {
  const { before, after, heirs, forerunners, wrappers, resemblance: alike } = pair;
  if (wrappers.some(isOpen) || forerunners.some((outer) => isOpen(outer) && outer.encloses(before)))
    return true;
  // A symbol that gives up its name was renamed where it is, or moved as it is.
  const mayBeWhole = home ? before.isConstructor === after.isConstructor : alike.sameName && alike.sameBody;
  return !mayBeWhole && heirs.some(isOpen);
}

function passesOver({ heirs, forerunners, namesakes, resemblance: { sameName } }: Pair): number {
  if (heirs.some(isOpen) || forerunners.some(isOpen)) return 1;
  return namesakes.some(isOpen) && !sameName ? 0.5 : 0;
}
