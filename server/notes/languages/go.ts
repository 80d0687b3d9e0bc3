import type { Node } from "web-tree-sitter";
import { namedCall } from "./blocks.ts";
import { type Declaration, type Parsed, named, slashComment } from "./language.ts";

export const go: Parsed = {
  grammar: "go",
  family: "go",
  files: /\.go$/,
  comment: slashComment,
  rules: {
    function_declaration: named("function"),
    method_declaration: method,
    method_elem: named("function"),
    type_spec: named("type", "name", "type"),
    type_alias: named("type", "name", "type"),
    const_spec: named("constant", "name", "value"),
    var_spec: (node) =>
      literal(node.childForFieldName("name"), node.childForFieldName("value")) ?? variable(node),
    short_var_declaration: assignment,
    assignment_statement: assignment,
    call_expression: namedCall(),
  },
};

const variable = named("constant", "name", "value");

function method(node: Node): Declaration {
  return {
    kind: "function",
    name: node.childForFieldName("name"),
    body: node.childForFieldName("body"),
    owner: node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0]?.text,
  };
}

/** A closure that calls itself is declared first and assigned afterwards. */
function assignment(node: Node): Declaration | undefined {
  const name = node.childForFieldName("left")?.firstNamedChild;
  return name?.type === "identifier" ? literal(name, node.childForFieldName("right")) : undefined;
}

function literal(name: Declaration["name"], values: Node | null): Declaration | undefined {
  const value = values?.firstNamedChild;
  if (value?.type !== "func_literal") return undefined;
  return { kind: "function", name, body: value.childForFieldName("body") };
}
