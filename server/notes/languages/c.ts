import type { Node } from "web-tree-sitter";
import { type Declaration, hasBody, type Language, named, slashComment, when } from "./language.ts";

export const c: Language = {
  grammar: "c",
  files: /\.c$/,
  comment: slashComment,
  rules: {
    function_definition: declarator("function"),
    declaration: declarator("constant"),
    type_definition: (node) => ({ kind: "type", name: declaredBy(node).name }),
    struct_specifier: when(hasBody, named("type")),
    union_specifier: when(hasBody, named("type")),
    enum_specifier: when(hasBody, named("type")),
    preproc_function_def: named("function", "name", "value"),
    preproc_def: when((node) => node.childForFieldName("value") !== null, named("constant", "name", "value")),
  },
};

export const cpp: Language = {
  grammar: "cpp",
  family: "c",
  // A header may be in either language, and this grammar reads both.
  files: /\.(cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|ipp|inl|tpp|cu|cuh|ino)$/,
  comment: slashComment,
  wrappers: ["template_declaration"],
  rules: {
    ...c.rules,
    field_declaration: when((node) => declaredBy(node).isFunction, declarator("function")),
    class_specifier: when(hasBody, named("class")),
    alias_declaration: named("type", "name", "type"),
    concept_definition: named("type"),
    namespace_definition: named("module"),
  },
};

/** What has parameters or is set to a lambda is a function, whatever the kind of the rest. */
function declarator(kind: Declaration["kind"]): (node: Node) => Declaration | undefined {
  return (node) => {
    const { name, owner, isFunction } = declaredBy(node);
    const value = node.childForFieldName("declarator")?.childForFieldName("value");
    const body = node.childForFieldName("body") ?? value;
    // In a function, `Lock guard(mutex);` reads like a prototype.
    if (!body && node.parent?.type === "compound_statement") return undefined;
    return { kind: isFunction || value?.type === "lambda_expression" ? "function" : kind, name, body, owner };
  };
}

/** Digs the name out of the pointers, arrays, parameters and scopes around it. */
function declaredBy(node: Node): Pick<Declaration, "name" | "owner"> & { isFunction: boolean } {
  let name = node.childForFieldName("declarator");
  let isFunction = false;
  while (name?.type.endsWith("_declarator")) {
    if (name.type === "function_declarator") isFunction = true;
    else if (name.type === "pointer_declarator") isFunction = false;
    name = name.childForFieldName("declarator") ?? name.lastNamedChild;
  }
  const scopes: string[] = [];
  while (name?.type === "qualified_identifier") {
    scopes.push(name.childForFieldName("scope")?.text.replace(/<.*/s, "") ?? "");
    name = name.childForFieldName("name");
  }
  return { name, isFunction, owner: scopes.filter(Boolean).join(".") || undefined };
}
