/** Scores how likely it is that one symbol became another. */
import { type Entity, isOpen } from "./entity.ts";
import type { Resemblance } from "./resemblance.ts";
import type { Context } from "./surroundings.ts";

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
  /** The namesakes that use `after`, and those that left from the address of `after` and used `before`. */
  wrappers: Entity[];
  hasSoleName: boolean;
  resemblance: Resemblance;
  /** As of the last round that weighed it. */
  evidence?: Evidence;
  score: number;
}

/** What speaks for and against a pair, given the matches so far. */
export function evidenceFor(pair: Pair, context: Context): Evidence {
  return Object.assign(pair.resemblance, context, {
    extracted: Number(isOnlyPart(pair, context)),
    passesOver: passesOver(pair),
    soleName: Number(pair.hasSoleName),
  });
}

/** Whether one of the two is code that was taken out of a symbol that lives on, or was put into one. */
function isOnlyPart(pair: Pair, { home }: Context): boolean {
  const { before, after, heirs, wrappers, resemblance: alike } = pair;
  if (wrappers.some(isOpen)) return true;
  // A symbol that gives up its name was renamed where it is, or moved as it is.
  const mayBeWhole = home ? before.isConstructor === after.isConstructor : alike.sameName && alike.sameBody;
  return !mayBeWhole && heirs.some(isOpen);
}

function passesOver({ heirs, forerunners, namesakes, resemblance: { sameName } }: Pair): number {
  if (heirs.some(isOpen) || forerunners.some(isOpen)) return 1;
  return namesakes.some(isOpen) && !sameName ? 0.5 : 0;
}
