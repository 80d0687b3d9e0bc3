import type { Node } from "web-tree-sitter";
import { blockNaming } from "./blocks.ts";
import { childOfType, type Declaration, type Parsed, slashComment, unquoted } from "./language.ts";

export const kotlin: Parsed = {
  grammar: "kotlin",
  family: "java",
  files: /\.kts?$/,
  comment: slashComment,
  rules: {
    function_declaration(node) {
      const name = node.childForFieldName("name");
      return {
        kind: "function",
        name,
        spelling: name ? unquoted(name.text) : undefined,
        body: childOfType(node, "function_body"),
      };
    },
    secondary_constructor: (node) => ({
      kind: "function",
      name: keyword(node, "constructor"),
      body: childOfType(node, "block"),
    }),
    class_declaration: type,
    object_declaration: type,
    companion_object: (node) => ({
      ...type(node),
      name: node.childForFieldName("name") ?? keyword(node, "companion"),
    }),
    type_alias: (node) => ({ kind: "type", name: node.childForFieldName("type"), body: node.lastNamedChild }),
    property_declaration: property,
    call_expression: block,
  },
};

function keyword(node: Node, word: string): Node | undefined {
  return node.children.find(({ type }) => type === word);
}

function type(node: Node): Declaration {
  const body = childOfType(node, "class_body") ?? childOfType(node, "enum_class_body");
  return { kind: keyword(node, "interface") ? "type" : "class", name: node.childForFieldName("name"), body };
}

function property(node: Node): Declaration | undefined {
  const declared = childOfType(node, "variable_declaration");
  const [name, accessor] = [
    childOfType(declared, "identifier"),
    childOfType(node, "getter") ?? childOfType(node, "setter"),
  ];
  if (accessor) return { kind: "function", name, body: accessor };
  const isConstant =
    node.parent?.type === "source_file" ||
    /^(companion_object|object_declaration)$/.test(node.parent?.parent?.type ?? "");
  return isConstant ? { kind: "constant", name, body: declared?.nextNamedSibling } : undefined;
}

/** `test("adds") { … }`, and `"adds" { … }`. */
function block(node: Node): Declaration | undefined {
  const [head, body] = [node.firstNamedChild, childOfType(node, "annotated_lambda")];
  if (!head || !body) return undefined;
  const isBare = head.type === "string_literal";
  const name = isBare ? head : childOfType(head, "value_arguments")?.firstNamedChild?.firstNamedChild;
  const naming =
    name?.type === "string_literal" &&
    blockNaming(isBare ? "test" : (head.firstNamedChild?.text ?? ""), name.text, true);
  return naming ? { ...naming, name, body } : undefined;
}
