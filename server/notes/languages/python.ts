import type { Node } from "web-tree-sitter";
import { type Declaration, type Parsed, named } from "./language.ts";

export const python: Parsed = {
  grammar: "python",
  family: "python",
  files: /\.py[iw]?$/,
  interpreter: /\bpython/,
  comment: /#.*|"""[\s\S]*?(?:"""|$)|'''[\s\S]*?(?:'''|$)/,
  wrappers: ["decorated_definition"],
  rules: {
    function_definition: named("function"),
    class_definition: named("class"),
    type_alias_statement: (node) => ({
      kind: "type",
      name: node.descendantsOfType("identifier")[0],
      body: node.childForFieldName("right"),
    }),
    assignment,
  },
};

function assignment(node: Node): Declaration | undefined {
  const name = node.childForFieldName("left");
  if (name?.type !== "identifier") return undefined;
  const body = node.childForFieldName("right");
  if (body?.type === "lambda") return { kind: "function", name, body };
  // An assignment in a class body is a field, unless its name says otherwise.
  const isConstant = node.startPosition.column === 0 || /^_*\p{Lu}[^\p{Ll}]*$/u.test(name.text);
  return isConstant ? { kind: "constant", name, body } : undefined;
}
