import type { Node } from "web-tree-sitter";
import type { SymbolKind } from "../../protocol/notes.ts";

/** All that Forkpoint knows of a language. */
export type Language = Parsed | Scanned;

interface Traits {
  /** Code can move between the languages of one family. */
  family: string;
  /** Matches a file's name, in lower case. */
  files: RegExp;
  /** Matches the `#!` line of a script that has no such name. */
  interpreter?: RegExp;
  /** Matches a comment, or whatever else is prose rather than code. */
  comment: RegExp;
}

export interface Parsed extends Traits {
  /** Names the file `tree-sitter-GRAMMAR.wasm`. */
  grammar: string;
  /** Puts spaces in place of what would mislead the grammar. */
  simplify?: (text: string) => string;
  /** By the type of syntax node. */
  rules: Record<string, Rule>;
  /** Nodes that belong to the declaration inside them, such as `export`. */
  wrappers?: string[];
  /** A node that belongs to the declaration after it, such as an attribute. */
  prefix?: string;
}

/** For a language whose grammar is not published as WebAssembly. */
export interface Scanned extends Traits {
  scan(text: string): Declared[] | Promise<Declared[]>;
}

/** A declaration as offsets into the text. */
export interface Declared extends Pick<Declaration, "kind" | "owner" | "isLocal"> {
  name: string;
  start: number;
  nameStart: number;
  bodyStart: number;
  end: number;
}

/** Says what a node declares, if anything. */
export type Rule = (node: Node) => Declaration | undefined;

export interface Declaration {
  /** A function becomes a method by where it is, and a constant counts only outside functions. */
  kind: Exclude<SymbolKind, "method">;
  name: Node | null | undefined;
  /** What it is called, when that is not just the text of `name`. */
  spelling?: string;
  /** Where the signature ends. */
  body?: Node | null;
  /** The type that it belongs to, when it is declared outside that type. */
  owner?: string;
  /** Where it starts, when that is later than its node does. */
  first?: Node | null;
  /** Inside a function it is a detail, and no symbol. That goes for every constant. */
  isLocal?: boolean;
}

export const slashComment = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/;

/** The usual rule: the name and the body are fields of the node. */
export function named(kind: Declaration["kind"], nameField = "name", bodyField = "body"): Rule {
  return (node) => ({
    kind,
    name: node.childForFieldName(nameField),
    body: node.childForFieldName(bodyField),
  });
}

export function when(holds: (node: Node) => boolean, rule: Rule): Rule {
  return (node) => (holds(node) ? rule(node) : undefined);
}

export function hasBody(node: Node): boolean {
  return node.childForFieldName("body") !== null;
}

export function childOfType(node: Node | null | undefined, type: string): Node | undefined {
  return node?.namedChildren.find((child) => child.type === type);
}

/** Keeps every offset and line. */
export function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}

export function unquoted(literal: string): string {
  return /^\w?#*(["'`])\1*([^]*?)\1+#*$/.exec(literal)?.[2] ?? literal;
}
