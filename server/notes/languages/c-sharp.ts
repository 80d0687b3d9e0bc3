import type { Node } from "web-tree-sitter";
import { namedCall } from "./blocks.ts";
import { type Declaration, type Parsed, named, slashComment } from "./language.ts";
import { withoutConditionals } from "./preprocessor.ts";

export const cSharp: Parsed = {
  grammar: "c-sharp",
  family: "c-sharp",
  files: /\.csx?$/,
  comment: slashComment,
  simplify: withoutConditionals,
  wrappers: ["variable_declaration", "field_declaration"],
  rules: {
    method_declaration: named("function"),
    constructor_declaration: named("function"),
    destructor_declaration: (node) => member(node, "~", `~${node.childForFieldName("name")?.text}`),
    local_function_statement: named("function"),
    operator_declaration: (node) =>
      member(node, "operator", `operator ${node.childForFieldName("operator")?.text}`),
    conversion_operator_declaration: (node) =>
      member(node, "operator", `operator ${node.childForFieldName("type")?.text}`),
    indexer_declaration: (node) => member(node, "this", "this"),
    property_declaration: withAccessors,
    event_declaration: withAccessors,
    class_declaration: named("class"),
    struct_declaration: named("class"),
    record_declaration: named("class"),
    interface_declaration: named("type"),
    enum_declaration: named("type"),
    delegate_declaration: named("type"),
    namespace_declaration: named("module"),
    variable_declarator: variable,
    invocation_expression: namedCall(),
  },
};

function withAccessors(node: Node): Declaration {
  return { kind: "function", name: node.childForFieldName("name"), body: bodyOf(node) };
}

/** One that has a keyword where others have their name. */
function member(node: Node, keyword: string, spelling: string): Declaration {
  const name = node.children.find(({ type }) => type === keyword);
  return { kind: "function", name, spelling, body: bodyOf(node) };
}

function bodyOf(node: Node): Node | null {
  return (
    node.childForFieldName("body") ?? node.childForFieldName("accessors") ?? node.childForFieldName("value")
  );
}

function variable(node: Node): Declaration | undefined {
  const name = node.childForFieldName("name");
  const body = name?.nextNamedSibling;
  if (body?.type === "lambda_expression") return { kind: "function", name, body };
  const field = node.parent?.parent;
  if (field?.type !== "field_declaration") return undefined;
  const modifiers = field.namedChildren.filter(({ type }) => type === "modifier").map(({ text }) => text);
  const isConstant = /const|static.*readonly|readonly.*static/.test(modifiers.join());
  return isConstant ? { kind: "constant", name, body } : undefined;
}
