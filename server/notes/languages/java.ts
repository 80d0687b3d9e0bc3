import type { Node } from "web-tree-sitter";
import {
  childOfType,
  type Declaration,
  hasBody,
  type Language,
  named,
  slashComment,
  when,
} from "./language.ts";

export const java: Language = {
  grammar: "java",
  files: /\.java$/,
  comment: slashComment,
  rules: {
    method_declaration: named("function"),
    constructor_declaration: named("function"),
    compact_constructor_declaration: named("function"),
    annotation_type_element_declaration: named("function"),
    class_declaration: named("class"),
    record_declaration: named("class"),
    interface_declaration: named("type"),
    enum_declaration: named("type"),
    annotation_type_declaration: named("type"),
    enum_constant: when(hasBody, named("class")),
    constant_declaration: constant,
    field_declaration: when(isStaticFinal, constant),
  },
};

function constant(node: Node): Declaration | undefined {
  const declarator = node.childForFieldName("declarator");
  return declarator ? named("constant", "name", "value")(declarator) : undefined;
}

function isStaticFinal(node: Node): boolean {
  const modifiers = childOfType(node, "modifiers")?.text ?? "";
  return /\bstatic\b/.test(modifiers) && /\bfinal\b/.test(modifiers);
}
