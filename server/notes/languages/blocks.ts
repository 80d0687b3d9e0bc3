/** Calls that name a block of code: `it("adds", …)`, `app.get("/users", …)`, `commands.register("save", …)`. */
import type { Node } from "web-tree-sitter";
import { type Declaration, type Rule, unquoted } from "./language.ts";

const TEST =
  /\b[xf]?(describe|context|suite|it|specify|test|scenario|feature|example|given|should|dynamicTest|bench\w*)\b|\b[tbs]\.Run$/i;
const HTTP_METHOD = /^(?:map)?(get|post|put|patch|delete|head|options)$/i;
const ROUTE = /^(all|any|use|route|group|handle|handleFunc|mapGroup)$/i;
const STRING = /string/;
const FUNCTION =
  /^(arrow_function|function_expression|generator_function|func_literal|lambda_expression|closure_expression|anonymous_function|annotated_lambda|do_block|block)$/;

/** `callee` is all that stands before the arguments. Undefined where the call names nothing. */
export function blockNaming(
  callee: string,
  literal: string,
  hasFunction: boolean,
): Pick<Declaration, "kind" | "spelling" | "isLocal"> | undefined {
  const [name, verb] = [unquoted(literal), /\w*$/.exec(callee)?.[0] ?? ""];
  const method = HTTP_METHOD.exec(verb)?.[1]?.toUpperCase();
  const isRoute = (method !== undefined || ROUTE.test(verb)) && /^(\w+ )?\//.test(name);
  if (name.trim() === "" || !(hasFunction || isRoute)) return undefined;
  return {
    kind: "block",
    spelling: method ? `${method} ${name}` : name,
    isLocal: !isRoute && !(method && hasFunction) && !TEST.test(callee),
  };
}

/** The rule for calls. `trailing` finds a block that follows the arguments. */
export function namedCall(trailing?: (call: Node) => Node | null | undefined): Rule {
  return (call) => {
    const list = call.childForFieldName("arguments") ?? call.lastNamedChild;
    const name = valueOf(list?.firstNamedChild);
    if (!list || !name || !STRING.test(name.type)) return undefined;
    const rest = list.namedChildren
      .slice(1)
      .flatMap((argument) => (argument.isExtra ? [] : (valueOf(argument) ?? [])));
    const handler = trailing?.(call) ?? rest.findLast(({ type }) => FUNCTION.test(type));
    const body = handler ?? rest.at(-1);
    // A request has data where a route has a handler, and its answer is used.
    if (
      !body ||
      (!handler &&
        (/object|string|number|integer/.test(body.type) ||
          /await|return|declarat|assign/.test(call.parent?.type ?? "")))
    )
      return undefined;
    const callee = call.text.slice(0, list.startIndex - call.startIndex).trimEnd();
    // In a chain, the calls before this one are blocks of their own.
    const link = /\)\s*(?:\.|->)\s*(\w+)$/.exec(callee)?.[1];
    const naming = blockNaming(
      link ?? callee.replace(/\([^]*\)|`[^]*`/, ""),
      name.text,
      handler !== undefined,
    );
    const first =
      link === undefined ? undefined : call.descendantForIndex(call.startIndex + callee.length - 1);
    return naming && { ...naming, name, first, body: body.childForFieldName("body") ?? body };
  };
}

function valueOf(argument: Node | null | undefined): Node | null | undefined {
  return argument?.type.endsWith("argument") ? argument.lastNamedChild : argument;
}
