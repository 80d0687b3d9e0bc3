import { slashComment } from "./language.ts";

/** From where to where in a text. */
export type Span = [start: number, end: number];

const LITERAL = /"(?:\\.|[^"\\\n]){0,2000}"|'(?:\\.|[^'\\\n]){1,8}'/;
const NOT_CODE = new RegExp(`${slashComment.source}|${LITERAL.source}`, "g");
const DIRECTIVE = /^[ \t]*#[ \t]*(\w*)(?:.*\\\n)*.*/gm;
/** A longer branch holds declarations of its own, whatever it looks like. */
const MAX_FRAGMENT = 1000;

/**
 * A grammar reads `#if` only around whole declarations, and people also put it inside them. So the directives
 * go, and of branches that are alternative pieces of one declaration, only the first stays.
 */
export function withoutConditionals(text: string): string {
  if (!text.includes("#")) return text;
  const uncommented = withoutProse(text);
  const code = uncommented.replace(DIRECTIVE, blank);
  const hidden: Span[] = [];
  const open: Span[][] = [];
  for (const { 0: directive, 1: word = "", index } of uncommented.matchAll(DIRECTIVE)) {
    if (!/^(if|el|endif)/.test(word)) continue;
    const span: Span = [index, index + directive.length];
    hidden.push(span);
    if (word.startsWith("if")) open.push([]);
    open.at(-1)?.push(span);
    if (word === "endif") hidden.push(...alternatives(code, open.pop() ?? []));
  }
  return blankOut(text, hidden);
}

/** The text with spaces for its comments, strings and directives. */
export function codeOf(text: string): string {
  return withoutProse(text).replace(DIRECTIVE, blank);
}

/** Every other character stays at its line and column. */
export function blankOut(text: string, spans: Span[]): string {
  let [result, done] = ["", 0];
  for (const [start, end] of spans.toSorted(([a], [b]) => a - b)) {
    if (end <= done) continue;
    result += text.slice(done, Math.max(done, start)) + blank(text.slice(Math.max(done, start), end));
    done = end;
  }
  return result + text.slice(done);
}

function alternatives(code: string, directives: Span[]): Span[] {
  const branches = directives.slice(1).map(([end], at): Span => [directives[at]?.[1] ?? end, end]);
  const pieces = branches.filter(([start, end]) => end - start <= MAX_FRAGMENT);
  const [first] = pieces;
  if (!first || pieces.length < branches.length) return [];
  const before = code.slice(Math.max(0, first[0] - MAX_FRAGMENT), first[0]).trimEnd();
  const standAlone =
    !/[)=,(]/.test(before.at(-1) ?? "") && pieces.every((span) => isWhole(code.slice(...span)));
  return standAlone ? [] : pieces.slice(1);
}

function isWhole(code: string): boolean {
  const count = (brace: string): number => code.split(brace).length;
  return count("{") === count("}") && /^[;}]?$/.test(code.trimEnd().slice(-1));
}

function withoutProse(text: string): string {
  return text.replace(NOT_CODE, blank);
}

function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
}
