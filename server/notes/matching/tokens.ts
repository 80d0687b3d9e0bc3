import type { Language } from "../languages/language.ts";

export interface Tokens {
  code: string[];
  /** The words of comments. */
  prose: string[];
}

const WORD = /[\w\u00aa-\uffff]+/g;
const STRING = /"(?:\\.|[^"\\\n]){0,2000}"|'(?:\\.|[^'\\\n]){0,2000}'/;
/** Quotes, commas, semicolons, braces and parentheses are left out, because formatters add and remove them. */
const OPERATOR = /[-+*/%=<>!&|^~?[]/;

const lexers = new Map<Language, RegExp>();

/** Splits code into what is left when layout is ignored. It needs no syntax tree, so any slice will do. */
export function tokenize(text: string, language: Language): Tokens {
  const tokens: Tokens = { code: [], prose: [] };
  for (const [token, comment, string] of text.matchAll(lexerOf(language))) {
    if (comment !== undefined) for (const word of wordsOf(comment)) tokens.prose.push(word.toLowerCase());
    else if (string !== undefined) for (const word of wordsOf(string)) tokens.code.push(word);
    else tokens.code.push(token);
  }
  return tokens;
}

export function wordsOf(text: string): string[] {
  return text.match(WORD) ?? [];
}

/** `parseHTTPHeaders` and `parse_http_header` both give parse, http and header. */
export function partsOf(name: string): string[] {
  const parts = name.match(/\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|\p{L}+|\d+/gu) ?? [];
  return parts.map((part) => part.toLowerCase().replace(/(?<=...)s$/, ""));
}

export function isSame(first: string[], second: string[]): boolean {
  return first.length === second.length && first.every((token, at) => token === second[at]);
}

function lexerOf(language: Language): RegExp {
  const lexer =
    lexers.get(language) ??
    new RegExp(`(${language.comment.source})|(${STRING.source})|${WORD.source}|${OPERATOR.source}`, "g");
  lexers.set(language, lexer);
  return lexer;
}
