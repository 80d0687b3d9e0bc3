import type { Node } from "web-tree-sitter";
import { withoutMacros } from "./c-macros.ts";
import {
  blank,
  type Declaration,
  hasBody,
  type Parsed,
  named,
  type Rule,
  slashComment,
  when,
} from "./language.ts";
import { withoutConditionals } from "./preprocessor.ts";

export const c: Parsed = {
  grammar: "c",
  family: "c",
  files: /\.c$/,
  comment: slashComment,
  simplify: (text) => withoutConditionals(withoutMacros(withPlainTestNames(text))),
  rules: {
    function_definition: (node) => testCase(node) ?? declarator("function")(node),
    declaration: declarator("constant"),
    type_definition: (node) => ({ kind: "type", name: declaredBy(node).name }),
    struct_specifier: when(hasBody, scoped("type")),
    union_specifier: when(hasBody, named("type")),
    enum_specifier: when(hasBody, named("type")),
    preproc_function_def: named("function", "name", "value"),
    preproc_def: when((node) => node.childForFieldName("value") !== null, named("constant", "name", "value")),
  },
};

export const cpp: Parsed = {
  ...c,
  grammar: "cpp",
  // A header may be in either language, and this grammar reads both.
  files: /\.(cc|cpp|cxx|c\+\+|h|hh|hpp|hxx|h\+\+|ipp|inl|tpp|cu|cuh|ino)$/,
  wrappers: ["template_declaration"],
  rules: {
    ...c.rules,
    field_declaration: when(isFunctionOrConstant, declarator("constant")),
    class_specifier: when(hasBody, scoped("class")),
    alias_declaration: named("type", "name", "type"),
    concept_definition: named("type"),
    namespace_definition: named("module"),
  },
};

/** What has parameters or is set to a lambda is a function, whatever the kind of the rest. */
function declarator(kind: Declaration["kind"]): Rule {
  return (node) => {
    const { isFunction, ...declared } = declaredBy(node);
    const value =
      node.childForFieldName("declarator")?.childForFieldName("value") ??
      node.childForFieldName("default_value");
    const body = node.childForFieldName("body") ?? value;
    // In a function, `Lock guard(mutex);` reads like a prototype.
    if (!body && node.parent?.type === "compound_statement") return undefined;
    return { ...declared, kind: isFunction || value?.type === "lambda_expression" ? "function" : kind, body };
  };
}

/** `TEST(Suite, Name) { … }` goes by its arguments, or all the tests of a file would have one name. */
function testCase(node: Node): Declaration | undefined {
  const head = node.childForFieldName("type") ? null : node.childForFieldName("declarator");
  const quoted =
    /^[A-Z_]+\( *_+\)$/.test(head?.text ?? "") && head?.childForFieldName("parameters")?.firstNamedChild;
  if (quoted) return { kind: "block", name: quoted, body: node.childForFieldName("body") };
  if (!/^[A-Z_]*(TEST|BENCH)[A-Z_]*\(\w+(,\s*\w+)?\)$/.test(head?.text ?? "")) return undefined;
  const [name, suite] = head?.childForFieldName("parameters")?.namedChildren.toReversed() ?? [];
  return { kind: "function", name, owner: suite?.text, body: node.childForFieldName("body") };
}

/** `TEST_CASE("adds", "[cart]") {` reads as a function once its strings are one word. */
function withPlainTestNames(text: string): string {
  return text.replace(
    /^([ \t]*(?:TEST_CASE|SCENARIO|SECTION|SUBCASE|GIVEN|WHEN|THEN))(\( *)("(?:\\.|[^"\\\n])+")([^\n{]*\))(?=\s*\{)/gm,
    (_, macro: string, open: string, name: string, rest: string) =>
      `${macro}${open}${"_".repeat(name.length)})${blank(rest.slice(1))}`,
  );
}

function isFunctionOrConstant(field: Node): boolean {
  const words = field.namedChildren.filter(({ type }) => /_(qualifier|class_specifier)$/.test(type));
  const isConstant = /static.*const|const.*static/.test(words.map(({ text }) => text).join());
  return isConstant || declaredBy(field).isFunction;
}

/** `struct Table::Row`, and `struct hash<Row>`. */
function scoped(kind: Declaration["kind"]): Rule {
  return (node) => ({
    kind,
    ...unqualified(node.childForFieldName("name")),
    body: node.childForFieldName("body"),
  });
}

type Name = Pick<Declaration, "name" | "spelling" | "owner">;

/** Digs the name out of the pointers, arrays and parameters around it. */
function declaredBy(node: Node): Name & { isFunction: boolean } {
  let name = node.childForFieldName("declarator");
  let isFunction = false;
  while (name?.type.endsWith("_declarator")) {
    if (name.type === "function_declarator") isFunction = true;
    else if (name.type === "pointer_declarator") isFunction = false;
    name = name.childForFieldName("declarator") ?? name.lastNamedChild;
  }
  const declared = unqualified(name);
  return { ...declared, isFunction: isFunction || declared.name?.type === "operator_cast" };
}

function unqualified(qualified: Node | null): Name {
  let name = qualified;
  const scopes: string[] = [];
  while (name && /^(qualified_identifier|template_(type|function|method))$/.test(name.type)) {
    scopes.push(name.childForFieldName("scope")?.text.replace(/<.*/s, "") ?? "");
    name = name.childForFieldName("name");
  }
  const spelling = name?.type === "operator_cast" ? name.text.replace(/\s*\(.*/s, "") : undefined;
  return { name, spelling, owner: scopes.filter(Boolean).join(".") || undefined };
}
