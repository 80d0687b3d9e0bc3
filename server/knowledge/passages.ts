import { setImmediate } from "node:timers/promises";
import type { PassageHit } from "../protocol/operations/knowledge.ts";
import { createIndex, findTerm, queryTerms, termsOf } from "./terms.ts";

/** A part of a document that is small enough to be one search result. */
export interface Passage {
  line: number;
  /** The Markdown heading that it stands under, or nothing. */
  heading: string;
  text: string;
}

/** A passage ends at the first blank line after this many characters. */
const FULL_LENGTH = 800;
const MAX_LENGTH = 2000;
const EXCERPT_LENGTH = 300;

export function passagesOf(path: string, text: string): Passage[] {
  const isMarkdown = /\.(md|mdx|markdown)$/i.test(path);
  const passages: Passage[] = [];
  let open: Passage | undefined;
  let heading = "";
  let inFence = false;
  for (const [index, line] of text.split("\n").entries()) {
    if (/^\s*(```|~~~)/.test(line)) inFence = !inFence;
    const title = isMarkdown && !inFence ? /^#{1,6}\s+(.{1,200})/.exec(line)?.[1] : undefined;
    heading = title?.trim() ?? heading;
    const isBlank = line.trim() === "";
    if (title !== undefined || (isBlank && open !== undefined && open.text.length >= FULL_LENGTH))
      open = undefined;
    if (isBlank && open === undefined) continue;
    for (const piece of piecesOf(line)) {
      if (open !== undefined && open.text.length + piece.length < MAX_LENGTH) open.text += `\n${piece}`;
      else passages.push((open = { line: index + 1, heading, text: piece }));
    }
  }
  return passages.map((passage) => ({ ...passage, text: passage.text.trimEnd() }));
}

/** The stretch of `text`, on one line, that holds most of the terms. */
export function excerptOf(text: string, terms: ReadonlySet<string>): string {
  const flat = text.replace(/\s+/g, " ").trim();
  if (flat.length <= EXCERPT_LENGTH) return flat;
  const sentences = flat.split(/(?<=[.!?。]) /).flatMap((sentence) => piecesOf(sentence, EXCERPT_LENGTH));
  const scores = sentences.map(
    (sentence) => new Set(termsOf(sentence).filter((term) => terms.has(term))).size,
  );
  const best = scores.indexOf(scores.reduce((a, b) => Math.max(a, b)));
  const [excerpt = "", ...rest] = piecesOf(
    sentences
      .slice(best)
      .join(" ")
      .slice(0, 2 * EXCERPT_LENGTH),
    EXCERPT_LENGTH,
  );
  return `${best > 0 ? "…" : ""}${excerpt.trim()}${rest.length > 0 ? "…" : ""}`;
}

/** Cuts a long line at spaces, where it has any. */
function piecesOf(line: string, length = MAX_LENGTH): string[] {
  if (line.length <= length) return [line];
  return line.match(new RegExp(`[^]{1,${length}}(?:\\s|$)|[^]{1,${length}}`, "gu")) ?? [];
}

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
