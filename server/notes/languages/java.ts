import type { Node } from "web-tree-sitter";
import { namedCall } from "./blocks.ts";
import {
  childOfType,
  type Declaration,
  hasBody,
  type Parsed,
  named,
  slashComment,
  when,
} from "./language.ts";

export const java: Parsed = {
  grammar: "java",
  family: "java",
  files: /\.java$/,
  comment: slashComment,
  wrappers: ["field_declaration", "constant_declaration"],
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
    variable_declarator: variable,
    method_invocation: namedCall(),
  },
};

function variable(node: Node): Declaration | undefined {
  const [name, body] = [node.childForFieldName("name"), node.childForFieldName("value")];
  if (body?.type === "lambda_expression") return { kind: "function", name, body };
  return isConstant(node.parent) ? { kind: "constant", name, body } : undefined;
}

function isConstant(declaration: Node | null): boolean {
  if (declaration?.type !== "field_declaration") return declaration?.type === "constant_declaration";
  const modifiers = childOfType(declaration, "modifiers")?.text ?? "";
  return /\bstatic\b/.test(modifiers) && /\bfinal\b/.test(modifiers);
}
