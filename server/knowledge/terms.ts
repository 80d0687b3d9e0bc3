import MiniSearch, { type SearchResult } from "minisearch";
import { stemmer } from "stemmer";

/** Words that carry the grammar of a question and none of its subject. */
const filler = new Set(
  `a about after all also an and any are as at be because been but by can could d did didn do does doesn don for from
  had has have how i if in into is it its ll me my no not of on or our re s should so t than that the their them then there
  these they this those to us ve was we were what when where which who whom why will with would you your`.split(
    /\s+/,
  ),
);

/** Scripts that are written without spaces between words. */
const unspaced = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}ー`;
const wordPattern = new RegExp(`([${unspaced}]+)|(?:(?![${unspaced}])[\\p{L}\\p{N}\\p{M}]){1,64}`, "gu");
const CAMEL_CASE_JOINT = /(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u;
const MAX_QUERY_TERMS = 32;

/** A full-text index that splits and folds text as {@link termsOf} does. */
export function createIndex<Entry extends { id: string | number }>(
  fields: (keyof Entry & string)[],
): MiniSearch<Entry> {
  return new MiniSearch<Entry>({
    fields,
    tokenize: termsOf,
    processTerm: (term) => term,
    searchOptions: { tokenize: (term) => [term] },
  });
}

/** The stems of a text's words, without case or accents. `parseJwt` gives itself, `parse` and `jwt`. */
export function termsOf(text: string): string[] {
  return wordsOf(text).map(stem);
}

/** What to look for. Filler words, and the `weak` terms, count only in a query that has nothing else. */
export function queryTerms(query: string, weak: ReadonlySet<string> = new Set()): string[] {
  const words = wordsOf(query);
  const meaningful = words.filter((word) => !filler.has(word)).map(stem);
  const choices = [meaningful.filter((term) => !weak.has(term)), meaningful, words.map(stem)];
  return [...new Set(choices.find((terms) => terms.length > 0))].slice(0, MAX_QUERY_TERMS);
}

/** Looks for the term itself, and only if it is nowhere, for words that it begins or misspells. */
export function findTerm<Entry>(
  index: MiniSearch<Entry>,
  term: string,
  options: { filter?: (result: SearchResult) => boolean; boost?: Record<string, number> },
): SearchResult[] {
  const exact = index.search(term, options);
  if (exact.length > 0 || /\d/.test(term)) return exact;
  const isShortWord = term.length < 3 && /^[a-z]+$/.test(term);
  return index.search(term, { ...options, prefix: !isShortWord, fuzzy: term.length > 5 ? 1 : false });
}

function wordsOf(text: string): string[] {
  const words: string[] = [];
  for (const [word, run] of text.normalize("NFKC").matchAll(wordPattern)) {
    if (run !== undefined) {
      for (let at = 0; at < run.length; at++) words.push(run.slice(at, at + 2));
      continue;
    }
    const parts = word.split(CAMEL_CASE_JOINT);
    words.push(fold(word), ...(parts.length > 1 ? parts.map(fold) : []));
  }
  return words;
}

function fold(word: string): string {
  const lower = word.toLowerCase();
  return /^[a-z0-9]*$/.test(lower) ? lower : lower.normalize("NFD").replace(/[\u0300-\u036f]/g, "");
}

function stem(word: string): string {
  return /^[a-z]{4,}$/.test(word) ? stemmer(word) : word;
}
