/** Keys in JSON, YAML and TOML, and the rules of a style sheet. */
import type { Node } from "web-tree-sitter";
import { wholeWords } from "../../protocol/phrases.ts";
import { blank, childOfType, type Declaration, type Parsed, slashComment, unquoted } from "./language.ts";

const hashComment = /(?<!\S)#.*/;
/** The keys that say best which item of a list this is. */
const NAMING_KEY = /^(id|name|key|title|label|command|path|uses)$/;

export const json: Parsed = {
  grammar: "json",
  family: "json",
  // Nobody edits a lock file, and its keys would drown a comparison.
  files: /(?<!-lock|shrinkwrap)\.(jsonc?|code-workspace)$/,
  comment: slashComment,
  // Many of these files have trailing commas.
  simplify: (text) =>
    text.replace(/"(?:\\.|[^"\\\n])*"|(,)(?=\s*[\]}])/g, (all, comma) => (comma ? blank(all) : all)),
  rules: { pair, object: (node) => (node.parent?.type === "array" ? item(node, node) : undefined) },
};

export const yaml: Parsed = {
  grammar: "yaml",
  family: "yaml",
  files: /(?<!-lock)\.ya?ml$/,
  comment: hashComment,
  rules: {
    block_mapping_pair: pair,
    flow_pair: pair,
    block_sequence_item: (node) => item(node, node.firstNamedChild?.lastNamedChild),
  },
};

export const toml: Parsed = {
  grammar: "toml",
  family: "toml",
  files: /\.toml$/,
  comment: hashComment,
  rules: {
    pair,
    table: (node) => ({
      kind: "key",
      name: node.firstNamedChild,
      body: node.firstNamedChild?.nextNamedSibling,
    }),
    table_array_element: (node) => ({
      ...item(node, node),
      kind: "key",
      name: node.firstNamedChild,
      spelling: `${node.firstNamedChild?.text}${item(node, node)?.spelling ?? ""}`,
    }),
  },
};

export const css: Parsed = {
  grammar: "css",
  family: "css",
  files: /\.p?css$/,
  comment: /\/\*[\s\S]*?(?:\*\/|$)/,
  rules: {
    rule_set: rule,
    media_statement: rule,
    supports_statement: rule,
    keyframes_statement: rule,
    at_rule: rule,
  },
};

function pair(node: Node): Declaration {
  const name = node.childForFieldName("key") ?? node.firstNamedChild;
  return { kind: "key", name, spelling: name ? unquoted(name.text) : undefined, body: valueOf(node) };
}

function valueOf(pair: Node): Node | null | undefined {
  return pair.childForFieldName("value") ?? pair.firstNamedChild?.nextNamedSibling;
}

/** Items have the same keys, so each goes by a value of its own: `steps.[Build].run`. */
function item(node: Node, mapping: Node | null | undefined): Declaration | undefined {
  const pairs = mapping?.namedChildren.filter(({ type }) => type.endsWith("pair")) ?? [];
  const naming = pairs.find((each) => NAMING_KEY.test(pair(each).spelling ?? "")) ?? pairs[0];
  if (!naming) return undefined;
  const [value = ""] = unquoted(valueOf(naming)?.text ?? "").split(/\r?\n/, 1);
  return { kind: "key", name: node.firstChild, spelling: `[${wholeWords(value, 60)}]`, body: pairs[0] };
}

/** It goes by all that stands before its block. */
function rule(node: Node): Declaration | undefined {
  const body = childOfType(node, "block") ?? childOfType(node, "keyframe_block_list");
  return (
    body && {
      kind: "rule",
      name: node.firstChild,
      spelling: node.text.slice(0, body.startIndex - node.startIndex).trim(),
      body,
    }
  );
}
