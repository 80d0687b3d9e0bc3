/** How often each term occurs. Terms are hashes, which compare faster than strings. */
export type Bag = Map<number, number>;

export type Weigh = (term: number) => number;

export interface Overlap {
  /** The weight of what both hold, and of each whole. */
  shared: number;
  first: number;
  second: number;
}

export function bagOf(words: Iterable<string>): Bag {
  const bag: Bag = new Map();
  for (const word of words) add(bag, hashOf(word));
  return bag;
}

/** Holds each token and each pair of adjacent tokens, so that their order counts too. */
export function sequenceBag(tokens: string[]): Bag {
  const bag: Bag = new Map();
  let previous: number | undefined;
  for (const token of tokens) {
    const term = hashOf(token);
    add(bag, term);
    if (previous !== undefined) add(bag, (Math.imul(previous, 31) + term + 1) & SMALL_INTEGER);
    previous = term;
  }
  return bag;
}

export function union(bags: Bag[]): Bag {
  const all: Bag = new Map();
  for (const bag of bags) for (const [term, count] of bag) add(all, term, count);
  return all;
}

export function overlap(first: Bag, second: Bag, weigh: Weigh = evenly): Overlap {
  const [smaller, larger] = first.size < second.size ? [first, second] : [second, first];
  let shared = 0;
  smaller.forEach((count, term) => {
    const other = larger.get(term);
    if (other) shared += weigh(term) * damp(Math.min(count, other));
  });
  return { shared, first: weightOf(first, weigh), second: weightOf(second, weigh) };
}

/** From 0 for nothing in common to 1 for the same. Two empty bags say nothing, and get 0. */
export function dice({ shared, first, second }: Overlap): number {
  return shared === 0 ? 0 : (2 * shared) / (first + second);
}

/** Weighs a term from 1, when hardly any of the bags holds it, towards 0, when all do. */
export function byRarity(bags: Bag[]): Weigh {
  const holders: Bag = new Map();
  for (const bag of bags) for (const term of bag.keys()) add(holders, term);
  // A handful of bags cannot show that a term is common.
  const total = bags.length + 8;
  const weights = Array.from(
    { length: total },
    (_, count) => Math.log(total / Math.max(2, count)) / Math.log(total / 2),
  );
  return (term) => weights[holders.get(term) ?? 0] ?? 0;
}

/** Each bag is compared with many others. */
const totals = new WeakMap<Bag, { weigh: Weigh; total: number }>();

function weightOf(bag: Bag, weigh: Weigh): number {
  const known = totals.get(bag);
  if (known?.weigh === weigh) return known.total;
  let total = 0;
  bag.forEach((count, term) => (total += weigh(term) * damp(count)));
  totals.set(bag, { weigh, total });
  return total;
}

function evenly(): number {
  return 1;
}

/** V8 keeps integers of this size unboxed. */
const SMALL_INTEGER = 2 ** 30 - 1;

function hashOf(word: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < word.length; at++) hash = Math.imul(hash ^ word.charCodeAt(at), 0x01000193);
  return (hash ^ (hash >>> 15)) & SMALL_INTEGER;
}

function add(bag: Bag, term: number, count = 1): void {
  bag.set(term, (bag.get(term) ?? 0) + count);
}

/** The tenth use of a term says less than the first. */
function damp(count: number): number {
  return Math.sqrt(count);
}
