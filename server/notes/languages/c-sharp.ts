import type { Node } from "web-tree-sitter";
import { childOfType, type Declaration, type Language, named, slashComment } from "./language.ts";

export const cSharp: Language = {
  grammar: "c-sharp",
  files: /\.csx?$/,
  comment: slashComment,
  rules: {
    method_declaration: named("function"),
    constructor_declaration: named("function"),
    destructor_declaration: named("function"),
    local_function_statement: named("function"),
    operator_declaration: named("function", "operator"),
    property_declaration: (node) => ({
      kind: "function",
      name: node.childForFieldName("name"),
      body: node.childForFieldName("accessors") ?? node.childForFieldName("value"),
    }),
    class_declaration: named("class"),
    struct_declaration: named("class"),
    record_declaration: named("class"),
    interface_declaration: named("type"),
    enum_declaration: named("type"),
    delegate_declaration: named("type"),
    namespace_declaration: named("module"),
    field_declaration: constant,
  },
};

function constant(node: Node): Declaration | undefined {
  const modifiers = node.namedChildren.filter(({ type }) => type === "modifier").map(({ text }) => text);
  if (!/const|static.*readonly|readonly.*static/.test(modifiers.join())) return undefined;
  const name = childOfType(childOfType(node, "variable_declaration"), "variable_declarator")?.firstNamedChild;
  return { kind: "constant", name, body: name?.nextNamedSibling };
}
