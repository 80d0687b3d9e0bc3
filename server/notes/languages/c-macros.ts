import { blankOut, codeOf, type Span } from "./preprocessor.ts";

const TOKEN = /\w+|::|\S/g;
const WORD = /^[A-Za-z_]/;
const MACRO = /^(_*[A-Z][A-Z\d_]{2,}|__[a-z_]+)$/;
const BOUNDARY = /^[;{}:]?$/;
const SPECIFIER = /^(static|inline|extern|virtual|explicit|friend|constexpr|>)$/;
const QUALIFIER = /^(const|volatile|noexcept|override|final)$/;
const BUILT_IN_TYPE = /^(void|bool|char|short|int|long|float|double|\w+_t|\*)$/;
/** What parentheses follow without being a parameter list. */
const KEYWORD = /^(if|else|for|while|switch|case|return|sizeof|decltype|typeof)$/;
/** Tokens. Nothing that is looked across is longer. */
const REACH = 200;

/** A word that may be a macro, with its arguments. */
interface Use {
  /** The tokens before it that were not hidden. */
  before: string[];
  /** The token that many places after it. */
  after: (distance: number) => string;
  name: string;
  hasArguments: boolean;
  endsLine: boolean;
}

/**
 * Hides the macros that stand for attributes, as in `class API Cart` or `void save() NOEXCEPT`. The grammar would
 * take them for names. They are known by their spelling and by standing where no name can.
 */
export function withoutMacros(text: string): string {
  const matches = [...codeOf(text).matchAll(TOKEN)];
  const tokens = matches.map(([token]) => token);
  const before: string[] = [];
  const hidden: Span[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const name = tokens[at] ?? "";
    if (MACRO.test(name)) {
      const last = tokens[at + 1] === "(" ? partner(tokens, at + 1, 1) : at;
      const end = (matches[last]?.index ?? 0) + (tokens[last]?.length ?? 0);
      const endsLine = text.slice(end, matches[last + 1]?.index).includes("\n");
      const after = (distance: number): string => tokens[last + distance] ?? "";
      const use = { before, after, name, hasArguments: last > at, endsLine };
      if (last >= at && [headsClass, standsAlone, leads, precedesName, trails].some((is) => is(use))) {
        hidden.push([matches[at]?.index ?? end, end]);
        at = last;
        continue;
      }
    }
    before.push(name);
  }
  return blankOut(text, hidden);
}

/** `class API Cart {` */
function headsClass({ before, after }: Use): boolean {
  if (!/^(class|struct|union)$/.test(before.at(-1) ?? "")) return false;
  return WORD.test(after(1)) && after(1) !== "final" && /^([{:]|final)$/.test(after(2));
}

/** `Q_OBJECT`, on a line of its own that is not a function's return type. */
function standsAlone({ before, after, name, hasArguments, endsLine }: Use): boolean {
  if (!endsLine || !name.includes("_") || !BOUNDARY.test(before.at(-1) ?? "")) return false;
  if (!WORD.test(after(1))) return after(1) === "}" || after(1) === "";
  return hasArguments || after(2) !== "(" || MACRO.test(after(1));
}

/** `API int save(`, `API Cart::Cart(` and `API ~Cart(`, none of which lacks a type without it. */
function leads({ before, after, hasArguments }: Use): boolean {
  const previous = before.at(-1) ?? "";
  if (hasArguments || !(BOUNDARY.test(previous) || SPECIFIER.test(previous))) return false;
  const names: string[] = [];
  let [distance, depth] = [1, 0];
  for (; distance < REACH; distance++) {
    const token = after(distance);
    if (token === "<" || token === ">") depth += token === "<" ? 1 : -1;
    else if (depth > 0 || token === "::" || QUALIFIER.test(token)) continue;
    else if (WORD.test(token) && (names.length === 0 || after(distance - 1) === "::")) names.push(token);
    else break;
  }
  const next = after(distance);
  if (next === "~") return after(distance + 2) === "(";
  if (names.length === 0 || names.at(-1) === "operator") return false;
  return WORD.test(next) || next === "*" || next === "&" || (next === "(" && names.at(-1) === names.at(-2));
}

/** `void WINAPI save(` */
function precedesName({ before, after, hasArguments }: Use): boolean {
  return !hasArguments && BUILT_IN_TYPE.test(before.at(-1) ?? "") && WORD.test(after(1)) && after(2) === "(";
}

/** `void save() const LOCKS(mutex) {` */
function trails({ before, after }: Use): boolean {
  if (!/^[{;:=]$/.test(after(1)) && !MACRO.test(after(1)) && !QUALIFIER.test(after(1))) return false;
  const close = before.findLastIndex((token) => !QUALIFIER.test(token));
  const called = before[close] === ")" ? (before[partner(before, close, -1) - 1] ?? "") : "";
  return /^[\w=)\]]/.test(called) && !KEYWORD.test(called) && (WORD.test(called) || after(1) === "{");
}

/** The index of the parenthesis that goes with the one at `from`, or -1. */
function partner(tokens: string[], from: number, step: 1 | -1): number {
  for (let at = from, depth = 0; Math.abs(at - from) < REACH; at += step) {
    if (tokens[at] === "(") depth++;
    if (tokens[at] === ")") depth--;
    if (depth === 0) return at;
  }
  return -1;
}
