import type { Node } from "web-tree-sitter";
import { type Declaration, type Language, named } from "./language.ts";

export const ruby: Language = {
  grammar: "ruby",
  files: /\.(rb|rake|gemspec|ru)$|^(rakefile|gemfile)$/,
  interpreter: /\bruby/,
  comment: /#.*|\n=begin[\s\S]*?(?:\n=end|$)/,
  rules: {
    method: named("function"),
    singleton_method: named("function"),
    class: scoped,
    module: scoped,
    assignment,
  },
};

/** `class Shop::Cart`. A module holds methods as a class does. */
function scoped(node: Node): Declaration {
  const name = node.childForFieldName("name");
  return {
    kind: "class",
    name: name?.childForFieldName("name") ?? name,
    body: node.childForFieldName("body"),
    owner: name?.childForFieldName("scope")?.text.replaceAll("::", "."),
  };
}

function assignment(node: Node): Declaration | undefined {
  const name = node.childForFieldName("left");
  const body = node.childForFieldName("right");
  if (body?.type === "lambda") return { kind: "function", name, body };
  return name?.type === "constant" ? { kind: "constant", name, body } : undefined;
}
