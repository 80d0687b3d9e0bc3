/** Ranked search, here in the record of threads and in `passages.ts` in documents. */
import { createIndex, findTerm, queryTerms, termsOf } from "./terms.ts";

/** One piece of text in a thread's record. Its id names that very text. */
export interface RecordEntry {
  id: string;
  thread: string;
  kind: keyof typeof weights;
}

export interface ThreadMatch<Entry> {
  thread: string;
  score: number;
  /** Best first. */
  entries: Entry[];
  /** The indexed terms that matched, for choosing excerpts. */
  terms: Set<string>;
}

/** What a person wrote to sum a thread up says more than a mention in an answer. */
const weights = { reason: 3, name: 2, prompt: 1.5, note: 1.5, label: 1.5, answer: 1, code: 0.5 };

/** Words with which one asks about a decision, and which the record of it need not contain. */
const asking = new Set(
  termsOf(
    "decide decision against reject drop abandon give gave up try tried choose chose go went instead reason use",
  ),
);

/** Ranked search over the record of threads. It only grows: each search says which entries it may see. */
export class RecordIndex {
  readonly #index = createIndex<{ id: string; text: string }>(["text"]);

  has(id: string): boolean {
    return this.#index.has(id);
  }

  add(id: string, text: string): void {
    if (!this.has(id)) this.#index.add({ id, text });
  }

  /** A thread is ranked as a whole: its prompt may hold one word of the question, and its reason another. */
  search<Entry extends RecordEntry>(query: string, entries: readonly Entry[]): ThreadMatch<Entry>[] {
    const visible = new Map(entries.map((entry) => [entry.id, entry]));
    const tallies = new Map<string, Tally<Entry>>();
    for (const term of queryTerms(query, asking)) {
      for (const result of findTerm(this.#index, term, { filter: ({ id }) => visible.has(id) })) {
        const entry = visible.get(result.id);
        if (entry === undefined) continue;
        const tally = tallies.get(entry.thread) ?? {
          byTerm: new Map(),
          byEntry: new Map(),
          terms: new Set(),
        };
        tallies.set(entry.thread, tally);
        const score = result.score * weights[entry.kind];
        tally.byTerm.set(term, Math.max(score, tally.byTerm.get(term) ?? 0));
        tally.byEntry.set(entry, score + (tally.byEntry.get(entry) ?? 0));
        for (const matched of result.terms) tally.terms.add(matched);
      }
    }
    return [...tallies].map(([thread, tally]) => toMatch(thread, tally)).sort((a, b) => b.score - a.score);
  }
}

interface Tally<Entry> {
  byTerm: Map<string, number>;
  byEntry: Map<Entry, number>;
  terms: Set<string>;
}

function toMatch<Entry>(thread: string, { byTerm, byEntry, terms }: Tally<Entry>): ThreadMatch<Entry> {
  const score = [...byTerm.values()].reduce((sum, best) => sum + best, 0) * byTerm.size;
  const entries = [...byEntry].sort((a, b) => b[1] - a[1]).map(([entry]) => entry);
  return { thread, score, entries, terms };
}

/** Those that have any term of a query, the ones with its rarest first. `termsIn` gives each term with a space on either side. */
export function likeliest<Item>(items: Item[], query: string, termsIn: (item: Item) => string): Item[] {
  const scores = new Map<Item, number>();
  for (const term of queryTerms(query, asking)) {
    const having = (text: string): Item[] => items.filter((item) => termsIn(item).includes(text));
    const exact = having(` ${term} `);
    const found = exact.length > 0 ? exact : having(` ${term}`);
    for (const item of found)
      scores.set(item, (scores.get(item) ?? 0) + Math.log(1 + items.length / found.length));
  }
  return [...scores].sort((a, b) => b[1] - a[1]).map(([item]) => item);
}
