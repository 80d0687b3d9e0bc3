import type { Node } from "web-tree-sitter";
import { namedCall } from "./blocks.ts";
import { type Declaration, type Parsed, named } from "./language.ts";

const block = namedCall((call) => call.childForFieldName("block"));

export const ruby: Parsed = {
  grammar: "ruby",
  family: "ruby",
  files: /\.(rb|rake|gemspec|ru)$|^(rakefile|gemfile)$/,
  interpreter: /\bruby/,
  comment: /#.*|\n=begin[\s\S]*?(?:\n=end|$)/,
  rules: {
    method: named("function"),
    singleton_method: named("function"),
    class: scoped,
    module: scoped,
    assignment,

    call: (node) => definedMethod(node) ?? subject(node) ?? block(node),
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
  const left = node.childForFieldName("left");
  const name = left?.type === "scope_resolution" ? left.childForFieldName("name") : left;
  const body = node.childForFieldName("right");
  const maker = body?.type === "call" ? /^[\w.]+/.exec(body.text)?.[0] : undefined;
  if (body?.type === "lambda" || /^(lambda|proc|Proc\.new)$/.test(maker ?? ""))
    return { kind: "function", name, body };
  if (name?.type !== "constant") return undefined;
  return {
    kind: /^((Class|Module|Struct)\.new|Data\.define)$/.test(maker ?? "") ? "class" : "constant",
    name,
    body,
  };
}

/** `define_method(:save) { … }`, and `scope :active, -> { … }`. */
function definedMethod(node: Node): Declaration | undefined {
  if (!/^(define_(singleton_)?method|scope)$/.test(node.childForFieldName("method")?.text ?? ""))
    return undefined;
  const [name, lambda] = node.childForFieldName("arguments")?.namedChildren ?? [];
  const body = node.childForFieldName("block") ?? lambda;
  if (name?.type !== "simple_symbol" || !body) return undefined;
  return { kind: "function", name, spelling: name.text.slice(1), body };
}

/** `RSpec.describe Cart do`, and `task :build do`. */
function subject(node: Node): Declaration | undefined {
  if (!/^(describe|context|task|namespace)$/.test(node.childForFieldName("method")?.text ?? ""))
    return undefined;
  const [name, body] = [
    node.childForFieldName("arguments")?.firstNamedChild,
    node.childForFieldName("block"),
  ];
  if (!body || !name || !/^(constant|scope_resolution|simple_symbol)$/.test(name.type)) return undefined;
  return { kind: "block", name, spelling: name.text.replace(/^:/, ""), body };
}
