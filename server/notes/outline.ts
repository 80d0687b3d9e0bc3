import type { Node, Tree } from "web-tree-sitter";
import type { SymbolInfo } from "../protocol/notes.ts";
import { languageOf } from "./languages/index.ts";
import type { Declaration, Language } from "./languages/language.ts";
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
  const outline =
    language &&
    (await withTree(language.grammar, language.simplify?.(text) ?? text, (tree) => ({
      text,
      language,
      symbols: definitionsIn(tree, language, text),
    })));
  return outline ?? { text, symbols: [] };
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

function definitionsIn(tree: Tree, language: Language, text: string): Definition[] {
  const definitions: Definition[] = [];
  const open: Definition[] = [];
  const source = { text, broken: tree.rootNode.hasError };
  for (const node of tree.rootNode.descendantsOfType(Object.keys(language.rules))) {
    while ((open.at(-1)?.end ?? Infinity) <= node.startIndex) open.pop();
    // A keyword can have the same type as the node that it begins.
    if (open.length >= MAX_DEPTH || !node.isNamed) continue;
    const declaration = language.rules[node.type]?.(node);
    if (!declaration || (declaration.kind === "constant" && open.some(holdsLocals))) continue;
    const definition = define(declaration, extentOf(node, language), open.at(-1), source);
    if (!definition) continue;
    definitions.push(definition);
    open.push(definition);
  }
  return definitions;
}

function holdsLocals(symbol: Definition): boolean {
  return isCallable(symbol) || symbol.kind === "constant";
}

function define(
  { kind, name, spelling, body, owner }: Declaration,
  extent: { first: Node; last: Node },
  parent: Definition | undefined,
  { text, broken }: { text: string; broken: boolean },
): Definition | undefined {
  if (!name || name.endIndex === name.startIndex) return undefined;
  const isMember = owner !== undefined || parent?.kind === "class" || parent?.kind === "type";
  const { startIndex: start, startPosition } = extent.first;
  const { endIndex: end, endPosition } = extent.last;
  return {
    name: copy((spelling ?? text.slice(name.startIndex, name.endIndex)).slice(0, MAX_NAME)),
    container: [parent?.container, parent?.name, owner && copy(owner)].filter(Boolean).join("."),
    kind: kind === "function" && isMember ? "method" : kind,
    line: name.startPosition.row + 1,
    column: name.startPosition.column + 1,
    startLine: startPosition.row + 1,
    // A preprocessor line takes in its line ending.
    endLine: endPosition.column === 0 ? endPosition.row : endPosition.row + 1,
    start,
    nameStart: name.startIndex,
    bodyStart: body?.startIndex ?? end,
    end,
    parent,
    broken,
  };
}

function extentOf(node: Node, { wrappers, prefix }: Language): { first: Node; last: Node } {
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
