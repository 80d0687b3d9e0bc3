import { setImmediate } from "node:timers/promises";
import type { PassageHit } from "../protocol/operations/knowledge.ts";
import { type Passage, passagesOf } from "./passages.ts";
import { createIndex, findTerm, queryTerms } from "./terms.ts";

/** The host answers other requests between so many passages. */
const PASSAGES_PER_SLICE = 20;

/** Ranked search over the documents of one revision. */
export class DocumentIndex {
  readonly #passages: (Passage & { path: string })[] = [];
  readonly #index = createIndex<Passage & { id: number; name: string }>(["name", "heading", "text"]);

  /** `name` is the part of `path` that says something of the document: its place under the source. */
  async add(path: string, name: string, text: string): Promise<void> {
    for (const passage of passagesOf(path, text)) {
      this.#index.add({ ...passage, name, id: this.#passages.length });
      this.#passages.push({ ...passage, path });
      if (this.#passages.length % PASSAGES_PER_SLICE === 0) await setImmediate();
    }
  }

  /** Best first. A passage that has more of the words beats one that repeats a few. */
  search(query: string, limit: number): PassageHit[] {
    const tallies = new Map<number, { sum: number; terms: number }>();
    for (const term of queryTerms(query)) {
      for (const { id, score } of findTerm(this.#index, term, { boost: { name: 1.5, heading: 1.5 } })) {
        const { sum, terms } = tallies.get(id) ?? { sum: 0, terms: 0 };
        tallies.set(id, { sum: sum + score, terms: terms + 1 });
      }
    }
    return [...tallies]
      .map(([id, { sum, terms }]) => ({ passage: this.#passages[id], score: sum * terms }))
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .flatMap(({ passage, score }) => (passage ? { ...passage, score } : []));
  }
}
