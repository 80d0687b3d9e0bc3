import type { Node } from "web-tree-sitter";
import type { SymbolKind } from "../../protocol/notes.ts";

/** All that Forkpoint knows of a language. */
export interface Language {
  /** Names the file `tree-sitter-GRAMMAR.wasm`. */
  grammar: string;
  /** Code can move between the languages of one family. By default each is alone. */
  family?: string;
  /** Matches a file's name, in lower case. */
  files: RegExp;
  /** Matches the `#!` line of a script that has no such name. */
  interpreter?: RegExp;
  /** Matches a comment, or whatever else is prose rather than code. */
  comment: RegExp;
  /** Puts spaces in place of what would mislead the grammar. */
  simplify?: (text: string) => string;
  /** By the type of syntax node. */
  rules: Record<string, Rule>;
  /** Nodes that belong to the declaration inside them, such as `export`. */
  wrappers?: string[];
  /** A node that belongs to the declaration after it, such as an attribute. */
  prefix?: string;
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
