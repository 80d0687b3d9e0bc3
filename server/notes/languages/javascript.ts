import type { Node } from "web-tree-sitter";
import { namedCall } from "./blocks.ts";
import {
  blank,
  type Declaration,
  hasBody,
  type Parsed,
  named,
  type Rule,
  slashComment,
  when,
} from "./language.ts";

const FUNCTIONS = new Set(["arrow_function", "function_expression", "generator_function"]);
const TRANSPARENT = new Set(["parenthesized_expression", "as_expression", "satisfies_expression"]);

export const javascript: Parsed = {
  grammar: "javascript",
  family: "javascript",
  files: /\.([cm]?js|jsx)$/,
  interpreter: /\bnode\b/,
  comment: slashComment,
  wrappers: ["export_statement", "lexical_declaration", "variable_declaration", "ambient_declaration"],
  rules: {
    function_declaration: named("function"),
    generator_function_declaration: named("function"),
    function_expression: unbound,
    export_statement: anonymousDefault,
    method_definition: named("function"),
    class_declaration: named("class"),
    variable_declarator: variable,
    field_definition: field("property"),
    pair: (node) => bound(node.childForFieldName("key"), node.childForFieldName("value")),
    assignment_expression: assignment,
    call_expression: namedCall(),
  },
};

export const typescript: Parsed = {
  ...javascript,
  grammar: "typescript",
  files: /\.[cm]?ts$/,
  interpreter: /\b(tsx|ts-node|deno|bun)\b/,
  prefix: "decorator",
  rules: {
    ...javascript.rules,
    function_signature: named("function"),
    method_signature: named("function"),
    abstract_method_signature: named("function"),
    abstract_class_declaration: named("class"),
    public_field_definition: field("name"),
    interface_declaration: named("type"),
    enum_declaration: named("type"),
    type_alias_declaration: named("type", "name", "value"),
    internal_module: named("module"),
    module: when(hasBody, named("module")),
  },
};

export const tsx: Parsed = { ...typescript, grammar: "tsx", files: /\.tsx$/ };

/** Of a Vue or Svelte file, only the scripts are read. */
export const component: Parsed = {
  ...typescript,
  files: /\.(vue|svelte)$/,
  interpreter: undefined,
  simplify: (text) =>
    text.replace(
      /(<script\b(?:"[^"]*"|[^">])*>)([^]*?)(?=<\/script>|$)|[^<]+|</g,
      (all, tag?: string, script?: string) => (tag === undefined ? blank(all) : blank(tag) + (script ?? "")),
    ),
};

function variable(node: Node): Declaration | undefined {
  const name = node.childForFieldName("name");
  if (name?.type !== "identifier") return undefined;
  const value = node.childForFieldName("value");
  // Most calls that take a function give something else back.
  const isCallback = /^(\w+\.)?useCallback$/.test(value?.childForFieldName("function")?.text ?? "");
  const declared = bound(name, isCallback ? firstArgument(value) : value);
  return declared ?? (isTopLevel(node.parent) ? { kind: "constant", name, body: value } : undefined);
}

/** Not in a loop or a callback, which are no symbols and so hide nothing by themselves. */
function isTopLevel(statement: Node | null): boolean {
  const parent = statement?.parent;
  if (!parent) return false;
  if (parent.type === "export_statement" || parent.type === "program") return true;
  return parent.type === "ambient_declaration" || /^(internal_)?module$/.test(parent.parent?.type ?? "");
}

/** `save = () => …`, `save = debounce(() => …)` and `static readonly LIMIT = 3`. */
function field(nameField: string): Rule {
  return (node) => {
    const [name, body] = [node.childForFieldName(nameField), node.childForFieldName("value")];
    const declared = bound(name, body) ?? bound(name, firstArgument(body));
    if (declared || !body) return declared;
    return node.children.some(({ type }) => type === "static") ? { kind: "constant", name, body } : undefined;
  };
}

/** `save = function …`, `Store.prototype.save = …`, `exports.LIMIT = 3` and `module.exports = class Store …`. */
function assignment(node: Node): Declaration | undefined {
  const [left, right] = [node.childForFieldName("left"), node.childForFieldName("right")];
  const [object = "", property] = [
    left?.childForFieldName("object")?.text,
    left?.childForFieldName("property"),
  ];
  const ownName = object === "module" ? right?.childForFieldName("name") : undefined;
  const declared = bound(ownName ?? property ?? left, right);
  if (declared) return { ...declared, owner: /^([\w$.]+)\.prototype$/.exec(object)?.[1] };
  // `exports.save = save` only passes on what is declared elsewhere.
  const isExport =
    /^(module\.)?exports$/.test(object) && right?.type !== "identifier" && isTopLevel(node.parent);
  return isExport ? { kind: "constant", name: property, body: right } : undefined;
}

/** `export default function () …` goes by that keyword. */
function anonymousDefault(node: Node): Declaration | undefined {
  const value = node.childForFieldName("value");
  if (!value || value.childForFieldName("name")) return undefined;
  return bound(
    node.children.find(({ type }) => type === "default"),
    value,
  );
}

function firstArgument(call: Node | null): Node | null {
  return call?.type === "call_expression"
    ? (call.childForFieldName("arguments")?.firstNamedChild ?? null)
    : null;
}

/** A function with a name of its own that is passed on or returned. */
function unbound(node: Node): Declaration | undefined {
  if (!node.childForFieldName("name")) return undefined;
  const isBound = /^(variable_declarator|pair|assignment_expression)$|field_definition$/;
  return isBound.test(node.parent?.type ?? "") ? undefined : named("function")(node);
}

function bound(name: Declaration["name"], value: Node | null): Declaration | undefined {
  if (!value) return undefined;
  if (TRANSPARENT.has(value.type)) return bound(name, value.firstNamedChild);
  const kind = FUNCTIONS.has(value.type) ? "function" : value.type === "class" ? "class" : undefined;
  return kind && { kind, name, body: value.childForFieldName("body") };
}
