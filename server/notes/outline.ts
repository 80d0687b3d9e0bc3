import type { Node, Tree } from "web-tree-sitter";
import type { SymbolInfo } from "../protocol/notes.ts";
import { wholeWords } from "../protocol/phrases.ts";
import { languageOf } from "./languages/index.ts";
import { type Declared, type Language, type Parsed, unquoted } from "./languages/language.ts";
import { withTree } from "./parser.ts";
import { countLines } from "./text.ts";

/** The symbols of one text. */
export interface Outline {
  text: string;
  /** Missing for a text that is not parsed, which has no symbols. */
  language?: Language;
  /** In the order in which they start, so each comes after those around it. */
  symbols: Definition[];
}

export interface Definition extends SymbolInfo {
  /** Offsets into the text. */
  start: number;
  nameStart: number;
  bodyStart: number;
  end: number;
  parent?: Definition;
  /** Some part of its file does not parse. */
  broken: boolean;
}

/** Characters. Anything larger is generated, and its syntax tree would take hundreds of megabytes. */
const MAX_PARSED = 2 * 1024 * 1024;
/** A long text whose lines are longer than this on average is minified. */
const MAX_MEAN_LINE = 1000;
const SHORT_TEXT = 20_000;
/** Symbols nested deeper than this are left to the ones around them. */
const MAX_DEPTH = 32;
const MAX_NAME = 200;
/** A wrapper with more children is a list of declarations, which each would otherwise walk through. */
const MAX_WRAPPED = 64;

export async function outlineOf(path: string, text: string): Promise<Outline> {
  const language = isWorthParsing(text) ? languageOf(path, text) : undefined;
  if (!language) return { text, symbols: [] };
  const found =
    "scan" in language
      ? { declared: await language.scan(text), broken: false }
      : await withTree(language.grammar, language.simplify?.(text) ?? text, (tree) => ({
          declared: declaredIn(tree, language, text),
          broken: tree.rootNode.hasError,
        }));
  return found
    ? { text, language, symbols: definitionsOf(found.declared, text, found.broken) }
    : { text, symbols: [] };
}

/** The symbol whose name is on a line, else the innermost one around it. */
export function symbolAt({ symbols }: Outline, line: number, column?: number): Definition | undefined {
  const named = symbols.filter((symbol) => symbol.line === line);
  const pointedAt = column === undefined ? undefined : named.findLast((symbol) => symbol.column <= column);
  return (
    pointedAt ??
    named[0] ??
    symbols.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine)
  );
}

export function isCallable({ kind }: SymbolInfo): boolean {
  return kind === "function" || kind === "method";
}

export function infoOf(symbol: Definition): SymbolInfo {
  const { name, container, kind, line, column, startLine, endLine } = symbol;
  return { name, container, kind, line, column, startLine, endLine };
}

function isWorthParsing(text: string): boolean {
  if (text.length > MAX_PARSED) return false;
  return text.length < SHORT_TEXT || text.length / countLines(text) < MAX_MEAN_LINE;
}

function declaredIn(tree: Tree, language: Parsed, text: string): Declared[] {
  const declared: Declared[] = [];
  const ends: number[] = [];
  for (const node of tree.rootNode.descendantsOfType(Object.keys(language.rules))) {
    while ((ends.at(-1) ?? Infinity) <= node.startIndex) ends.pop();
    // A keyword can have the same type as the node that it begins.
    if (ends.length >= MAX_DEPTH || !node.isNamed) continue;
    const { kind, name, spelling, body, owner, first, isLocal } = language.rules[node.type]?.(node) ?? {};
    if (!kind || !name || name.endIndex === name.startIndex) continue;
    const extent = extentOf(node, language);
    const [start, end] = [(first ?? extent.first).startIndex, extent.last.endIndex];
    const written = text.slice(name.startIndex, name.endIndex);
    declared.push({
      kind,
      name: spelling ?? (kind === "block" ? unquoted(written) : written),
      owner,
      isLocal,
      start,
      nameStart: name.startIndex,
      bodyStart: body?.startIndex ?? end,
      end,
    });
    if (!first) ends.push(end);
  }
  return declared.sort((a, b) => a.start - b.start);
}

function definitionsOf(declared: Declared[], text: string, broken: boolean): Definition[] {
  const definitions: Definition[] = [];
  const open: Definition[] = [];
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  const lineAt = (offset: number): number => partitionPoint(starts, offset);
  for (const { kind, name, owner, isLocal, start, nameStart, bodyStart, end } of declared) {
    while ((open.at(-1)?.end ?? Infinity) <= start) open.pop();
    if (
      open.length >= MAX_DEPTH ||
      ((kind === "constant" || isLocal) && open.some(isLocal ? holdsCode : holdsLocals))
    )
      continue;
    const parent = open.at(-1);
    const isMember = owner !== undefined || parent?.kind === "class" || parent?.kind === "type";
    const line = lineAt(nameStart);
    // A preprocessor line, and the last value of a table, take in their line ends.
    const last = start + text.slice(start, end).trimEnd().length;
    const definition: Definition = {
      name: copy(wholeWords(name, MAX_NAME)),
      container: [parent?.container, parent?.name, owner && copy(owner)].filter(Boolean).join("."),
      kind: kind === "function" && isMember ? "method" : kind,
      line,
      column: nameStart - (starts[line - 1] ?? 0) + 1,
      startLine: lineAt(start),
      endLine: lineAt(last - 1),
      start,
      nameStart,
      bodyStart,
      end,
      parent,
      broken,
    };
    definitions.push(definition);
    open.push(definition);
  }
  return definitions;
}

/** How many of the sorted numbers are at most `value`. */
function partitionPoint(sorted: number[], value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? 0) <= value) low = middle + 1;
    else high = middle;
  }
  return low;
}

function holdsLocals(symbol: Definition): boolean {
  return isCallable(symbol) || symbol.kind === "constant";
}

function holdsCode(symbol: Definition): boolean {
  return holdsLocals(symbol) || symbol.kind === "block";
}

function extentOf(node: Node, { wrappers, prefix }: Parsed): { first: Node; last: Node } {
  const last = wrapped(node, wrappers);
  let first = last;
  // A comment can stand between two attributes.
  for (let at = prefix && last.previousNamedSibling; at; at = at.previousNamedSibling) {
    if (at.type === prefix) first = at;
    else if (!at.isExtra) break;
  }
  return { first, last };
}

function wrapped(node: Node, wrappers: string[] | undefined): Node {
  const parent = wrappers && node.parent;
  if (!parent || !wrappers.includes(parent.type)) return node;
  const isPeer = ({ type, id }: Node): boolean => type === node.type && id !== node.id;
  const isShared = parent.namedChildCount > MAX_WRAPPED || parent.namedChildren.some(isPeer);
  return isShared ? node : wrapped(parent, wrappers);
}

/** A slice keeps the whole text in memory, and names outlive their text. */
function copy(slice: string): string {
  return Buffer.from(slice.replace(/\s+/g, " ")).toString();
}
