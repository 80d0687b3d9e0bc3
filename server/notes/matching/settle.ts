import { groupBy } from "../groups.ts";
import { pace } from "../pace.ts";
import { type Entity, isOpen, join } from "./entity.ts";
import type { Resemblance } from "./resemblance.ts";
import { CONVINCING, type Evidence, scoreOf } from "./score.ts";
import type { Surroundings } from "./surroundings.ts";

/** A symbol, and one that it may have become. */
export interface Pair {
  before: Entity;
  after: Entity;
  /** What stands at the address of `before` now, if it uses `after`. */
  wrapper?: Entity;
  resemblance: Resemblance;
  /** As of the last round that weighed it. */
  evidence?: Evidence;
  score: number;
}

/** Sure matches come first, because each one is evidence for those after it. */
const ROUNDS = [9, 6, 3, 1.5, 0, 0].map((margin) => CONVINCING + margin);
/** Two targets this close in points cannot be told apart. */
const TIE = 0.02;

/** Joins the pairs that convince, one to one, best first. In each round containers go before their members. */
export async function settle(pairs: Pair[], surroundings: Surroundings): Promise<void> {
  const containers = pairs.filter(({ before }) => before.role === "container");
  const members = pairs.filter(({ before }) => before.role !== "container");
  for (const needed of ROUNDS) {
    await settleRound(containers, needed, surroundings);
    await settleRound(members, needed, surroundings);
  }
  // A symbol that was rewritten from scratch is still the one of that name in that place.
  const namesakes = pairs.filter(({ before, after }) => before.address === after.address);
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
  for (const { before, after, score } of open) {
    if (score < needed) return;
    if (!isOpen(before) || !isOpen(after)) continue;
    const isRival = (other: Pair): boolean =>
      other.after !== after && isOpen(other.after) && other.score > score - TIE;
    if (options.get(before)?.some(isRival)) continue;
    join(before, after);
    surroundings.learn(before, after);
    await pace();
  }
}

async function rank(pairs: Pair[], surroundings: Surroundings): Promise<Pair[]> {
  for (const [index, pair] of pairs.entries()) {
    if (index % 256 === 0) await pace();
    const extracted = Number(pair.wrapper !== undefined && isOpen(pair.wrapper));
    pair.evidence = Object.assign(pair.resemblance, surroundings.contextOf(pair.before, pair.after), {
      extracted,
    });
    pair.score = scoreOf(pair.evidence);
  }
  return pairs.sort((a, b) => b.score - a.score);
}
