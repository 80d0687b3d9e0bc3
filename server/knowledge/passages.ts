import { termsOf } from "./terms.ts";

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
