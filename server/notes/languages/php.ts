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

const block = namedCall();

export const php: Parsed = {
  grammar: "php",
  family: "php",
  files: /\.(php\d?|phtml)$/,
  interpreter: /\bphp/,
  comment: new RegExp(`${slashComment.source}|#(?!\\[).*`),
  wrappers: ["const_declaration"],
  rules: {
    function_definition: named("function"),
    method_declaration: named("function"),
    assignment_expression: closure,
    member_call_expression: block,
    scoped_call_expression: block,
    class_declaration: named("class"),
    trait_declaration: named("class"),
    interface_declaration: named("type"),
    enum_declaration: named("type"),
    namespace_definition: when(hasBody, named("module")),
    function_call_expression: (node) => defined(node) ?? block(node),
    const_element: (node) => ({
      kind: "constant",
      name: childOfType(node, "name"),
      body: node.lastNamedChild,
    }),
  },
};

/** `define('LIMIT', 3)` */
function defined(node: Node): Declaration | undefined {
  if (node.childForFieldName("function")?.text !== "define") return undefined;
  const [name, body] = node.childForFieldName("arguments")?.namedChildren ?? [];
  return { kind: "constant", name: childOfType(name?.firstNamedChild, "string_content"), body };
}

function closure(node: Node): Declaration | undefined {
  const value = node.childForFieldName("right");
  if (value?.type !== "anonymous_function" && value?.type !== "arrow_function") return undefined;
  const name = childOfType(node.childForFieldName("left"), "name");
  return { kind: "function", name, body: value.childForFieldName("body") };
}
