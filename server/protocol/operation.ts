import * as z from "zod";
import { Failure } from "./errors.ts";
import { limitExceeded } from "./limits.ts";

/** One row of the table of operations. The RPC method, CLI verb, library method and MCP tool derive from it. */
export interface Operation<Shape extends z.ZodRawShape = z.ZodRawShape, Value = unknown> {
  /** One sentence, for `--help`, MCP clients and the reference. */
  summary: string;
  /** `adds` only appends to history; `rewrites` can replace files in the folder, or erase. */
  effect: "reads" | "adds" | "rewrites";
  params: z.ZodObject<Shape, z.core.$strict>;
  /** Carries the type of the answer, and no value. */
  value: Value | undefined;
  /** Without it, the operation has no verb. */
  cli?: CommandLine<Value>;
  /** Offered to other agents as an MCP tool. */
  mcp?: true;
}

/**
 * How an operation is spelled on the command line. A parameter that is no argument is a flag, named in
 * kebab case: a switch for a boolean, repeatable for an array, and JSON for an object.
 */
export interface CommandLine<Value = unknown> {
  /** One word, or a group and a word: `note add`. */
  verb: string;
  /** The parameters given by position. An array in last place takes the rest. */
  arguments?: string[];
  /** More of `paths` may follow the arguments, as in git. */
  pathsLast?: true;
  /** Flags spelled otherwise, by parameter: `{ label: "-m, --label" }`. Null hides one. */
  flags?: Record<string, string | null>;
  /** The parameter that standard input gives, if it is `-`, or if neither it nor an argument is given. */
  input?: string;
  /** Gives the verb `--exit-code`, with which an answer of this kind fails the command. */
  failed?(value: Value): boolean;
  /** Turns what was typed into parameters, where the two differ. */
  adapt?(typed: Record<string, unknown>): Record<string, unknown>;
}

export function operation<Shape extends z.ZodRawShape, Value>(
  row: Omit<Operation<Shape, Value>, "params"> & { params: Shape },
): Operation<Shape, Value> {
  return { ...row, params: z.strictObject(row.params) };
}

/** Declares the type of an operation's answer. */
export function answers<Value>(): Value | undefined {
  return undefined;
}

/** Checks what a caller sent. A null stands for a parameter that was left out. */
export function parseParams(name: string, { params }: Operation, sent: unknown): unknown {
  const parsed = params.safeParse(withoutNulls(sent ?? {}), { error: inPlainWords });
  if (parsed.success) return parsed.data;
  const issue = parsed.error.issues[0];
  const subject = issue?.path.length
    ? `"${issue.path.filter((key) => typeof key === "string").join(".")}"`
    : "the parameters";
  if (issue?.code === "too_big" && (issue.origin === "string" || issue.origin === "array")) {
    throw limitExceeded(`The length of ${subject}`, Number(issue.maximum), "Shorten it and try again.");
  }
  throw new Failure(
    "invalid_argument",
    `Forkpoint cannot use ${subject}. ${issue?.message}.`,
    `The operation ${name} takes ${describeParams(params.shape)}.`,
  );
}

/** The commonest slips. Undefined leaves any other to zod's own words. */
function inPlainWords({ code, input }: z.core.$ZodRawIssue): string | undefined {
  if (code === "invalid_type" && input === undefined) return "It is missing";
  return code === "too_small" && input === "" ? "It is empty" : undefined;
}

function withoutNulls(sent: unknown): unknown {
  if (typeof sent !== "object" || sent === null || Array.isArray(sent)) return sent;
  return Object.fromEntries(Object.entries(sent).filter(([, value]) => value !== null));
}

function describeParams(shape: z.ZodRawShape): string {
  const names = Object.entries(shape).map(([name, schema]) =>
    z.safeParse(schema, undefined).success ? `${name} (optional)` : name,
  );
  return names.join(", ") || "no parameters";
}
