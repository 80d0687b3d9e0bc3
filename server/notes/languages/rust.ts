import type { Node } from "web-tree-sitter";
import { namedCall } from "./blocks.ts";
import { type Declaration, hasBody, type Parsed, named, slashComment, when } from "./language.ts";

export const rust: Parsed = {
  grammar: "rust",
  family: "rust",
  files: /\.rs$/,
  comment: slashComment,
  // The grammar does not look into macros, and these two hold ordinary statics.
  simplify: (text) =>
    text.replace(/^(\w+::)?(lazy_static|thread_local)!(?= *\{)/gm, (name) => " ".repeat(name.length)),
  prefix: "attribute_item",
  rules: {
    function_item: named("function"),
    function_signature_item: named("function"),
    macro_definition: macro,
    let_declaration: when(bindsClosure, named("function", "pattern", "value")),
    struct_item: named("type"),
    enum_item: named("type"),
    union_item: named("type"),
    trait_item: named("type"),
    type_item: named("type", "name", "type"),
    impl_item: implementation,
    mod_item: when(hasBody, named("module")),
    const_item: named("constant", "name", "value"),
    static_item: named("constant", "name", "value"),
    call_expression: namedCall(),
  },
};

/** An `impl` block goes by the name of its type. */
function implementation(node: Node): Declaration {
  const type = node.childForFieldName("type");
  return {
    kind: "class",
    name: type?.descendantsOfType("type_identifier")[0] ?? type,
    body: node.childForFieldName("body"),
  };
}

/** Its rules are its body, and start at the bracket after its name. */
function macro(node: Node): Declaration {
  const name = node.childForFieldName("name");
  return { kind: "function", name, body: name?.nextSibling };
}

function bindsClosure(node: Node): boolean {
  return node.childForFieldName("value")?.type === "closure_expression";
}
