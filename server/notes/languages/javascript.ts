import type { Node } from "web-tree-sitter";
import { type Declaration, type Language, named, type Rule, slashComment } from "./language.ts";

const FUNCTIONS = new Set(["arrow_function", "function_expression", "generator_function"]);
const TRANSPARENT = new Set(["parenthesized_expression", "as_expression", "satisfies_expression"]);

export const javascript: Language = {
  grammar: "javascript",
  files: /\.([cm]?js|jsx)$/,
  interpreter: /\bnode\b/,
  comment: slashComment,
  wrappers: ["export_statement", "lexical_declaration", "variable_declaration", "ambient_declaration"],
  rules: {
    function_declaration: named("function"),
    generator_function_declaration: named("function"),
    function_expression: unbound,
    method_definition: named("function"),
    class_declaration: named("class"),
    variable_declarator: variable,
    field_definition: binding("property"),
    pair: binding("key"),
    assignment_expression: assignment,
  },
};

export const typescript: Language = {
  ...javascript,
  grammar: "typescript",
  family: "javascript",
  files: /\.[cm]?ts$/,
  interpreter: /\b(tsx|ts-node|deno|bun)\b/,
  prefix: "decorator",
  rules: {
    ...javascript.rules,
    function_signature: named("function"),
    method_signature: named("function"),
    abstract_method_signature: named("function"),
    abstract_class_declaration: named("class"),
    public_field_definition: binding("name"),
    interface_declaration: named("type"),
    enum_declaration: named("type"),
    type_alias_declaration: named("type", "name", "value"),
    internal_module: named("module"),
  },
};

export const tsx: Language = { ...typescript, grammar: "tsx", files: /\.tsx$/ };

function variable(node: Node): Declaration | undefined {
  const name = node.childForFieldName("name");
  if (name?.type !== "identifier") return undefined;
  const value = node.childForFieldName("value");
  return (
    bound(name, value) ?? (isTopLevel(node.parent) ? { kind: "constant", name, body: value } : undefined)
  );
}

/** Not in a loop or a callback, which are no symbols and so hide nothing by themselves. */
function isTopLevel(statement: Node | null): boolean {
  const parent = statement?.parent;
  if (!parent) return false;
  if (parent.type === "export_statement" || parent.type === "program") return true;
  return parent.type === "ambient_declaration" || parent.parent?.type === "internal_module";
}

function binding(nameField: string): Rule {
  return (node) => bound(node.childForFieldName(nameField), node.childForFieldName("value"));
}

/** `save = function …`, `exports.save = …` and `Store.prototype.save = …`. */
function assignment(node: Node): Declaration | undefined {
  const left = node.childForFieldName("left");
  const declared = bound(left?.childForFieldName("property") ?? left, node.childForFieldName("right"));
  const owner = declared && /^([\w$.]+)\.prototype$/.exec(left?.childForFieldName("object")?.text ?? "");
  return owner ? { ...declared, owner: owner[1] } : declared;
}

/** A function with a name of its own that is passed on or returned. */
function unbound(node: Node): Declaration | undefined {
  if (!node.childForFieldName("name")) return undefined;
  const isBound = /^(variable_declarator|pair|assignment_expression)$|field_definition$/;
  return isBound.test(node.parent?.type ?? "") ? undefined : named("function")(node);
}

function bound(name: Node | null, value: Node | null): Declaration | undefined {
  if (!value) return undefined;
  if (TRANSPARENT.has(value.type)) return bound(name, value.firstNamedChild);
  const kind = FUNCTIONS.has(value.type) ? "function" : value.type === "class" ? "class" : undefined;
  return kind && { kind, name, body: value.childForFieldName("body") };
}
