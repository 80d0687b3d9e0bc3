import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import * as z from "zod";
import { enclosingWorkspace } from "../client/locate.ts";
import type { ErrorValue, Result } from "../protocol/errors.ts";
import type { CommandLine, Operation } from "../protocol/operation.ts";
import { page } from "./pager.ts";
import { plain, stderrStyle } from "./print/style.ts";

/** How one operation's parameters are typed on the command line. */
export interface Grammar {
  arguments: Argument[];
  options: Option[];
  /** Collects the parameters from what commander parsed. */
  read(positional: unknown[], flags: Record<string, unknown>): Record<string, unknown>;
}

export function grammarOf({ params }: Operation, cli: CommandLine): Grammar {
  const fields = Object.entries(params.shape).map(([name, schema]) => fieldOf(name, schema));
  const positional = (cli.arguments ?? []).flatMap((name) => fields.filter((field) => field.name === name));
  const flagged = fields
    .filter(
      (field) => !positional.includes(field) && cli.flags?.[field.name] !== null && field.name !== "request",
    )
    .map((field) => ({
      name: field.name,
      option: optionOf(field, cli.flags?.[field.name] ?? `--${kebab(field.name)}`),
    }));
  return {
    arguments: positional.map(argumentOf),
    options: flagged.map(({ option }) => option),
    read(values, flags) {
      const entries = [
        ...positional.map(({ name }, index) => [name, values[index]] as const),
        ...flagged.map(({ name, option }) => [name, flags[option.attributeName()]] as const),
      ];
      const typed = Object.fromEntries(entries.filter(([, value]) => !isAbsent(value)));
      return cli.adapt?.(typed) ?? typed;
    },
  };
}

interface Field {
  name: string;
  description: string;
  optional: boolean;
  repeated: boolean;
  /** The schema of one value. */
  item: z.core.$ZodType;
}

function fieldOf(name: string, schema: z.core.$ZodType): Field {
  let inner = schema;
  let description = z.globalRegistry.get(inner)?.description;
  while (inner instanceof z.ZodOptional || inner instanceof z.ZodDefault || inner instanceof z.ZodPrefault) {
    inner = inner.unwrap();
    description ??= z.globalRegistry.get(inner)?.description;
  }
  const item = inner instanceof z.ZodArray ? inner.element : inner;
  const optional = z.safeParse(schema, undefined).success;
  return { name, description: description ?? "", optional, repeated: item !== inner, item };
}

function argumentOf(field: Field): Argument {
  const name = `${kebab(field.name)}${field.repeated ? "..." : ""}`;
  const argument = new Argument(field.optional ? `[${name}]` : `<${name}>`, field.description);
  const choices = choicesOf(field);
  return choices ? argument.choices(choices) : argument.argParser(parserOf(field));
}

function optionOf(field: Field, flag: string): Option {
  if (field.item instanceof z.ZodBoolean) return new Option(flag, field.description);
  const option = new Option(`${flag} <${kebab(field.name)}>`, field.description).makeOptionMandatory(
    !field.optional,
  );
  const choices = choicesOf(field);
  return choices ? option.choices(choices) : option.argParser(parserOf(field));
}

function choicesOf({ item, repeated }: Field): string[] | undefined {
  return item instanceof z.ZodEnum && !repeated ? item.options.map(String) : undefined;
}

function parserOf({ item, repeated }: Field): (text: string, earlier: unknown) => unknown {
  return (text, earlier) => {
    const value = parseValue(item, text);
    return repeated ? [...(Array.isArray(earlier) ? earlier : []), value] : value;
  };
}

function parseValue(schema: z.core.$ZodType, text: string): unknown {
  if (schema instanceof z.ZodNumber) {
    if (text.trim() === "" || Number.isNaN(Number(text)))
      throw new InvalidArgumentError("It takes a number.");
    return Number(text);
  }
  if (!(schema instanceof z.ZodObject || schema instanceof z.ZodRecord)) return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new InvalidArgumentError("It takes a JSON object.");
  }
}

function isAbsent(value: unknown): boolean {
  return value === undefined || (Array.isArray(value) && value.length === 0);
}

function kebab(name: string): string {
  return name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}

/** What every verb takes. */
export interface Invocation {
  folder: string;
  json: boolean;
  pages?: boolean;
}

export function invocationOf(command: Command): Invocation {
  const { C: folder, json = false } = command.optsWithGlobals<{ C?: string; json?: boolean }>();
  return { folder: folder ?? nearestWorkspace(), json };
}

/** Prints a result, for programs or for people, and sets the exit code. */
export function report<Value>(
  { json, pages }: Invocation,
  result: Result<Value>,
  print: (value: Value) => string | Uint8Array,
): void {
  if (!result.ok) process.exitCode = 1;
  if (json) return void process.stdout.write(`${JSON.stringify(result)}\n`);
  if (!result.ok) return reportError(result.error);
  const printed = print(result.value);
  if (pages && typeof printed === "string" && page(`${printed}\n`)) return;
  if (printed.length > 0) process.stdout.write(typeof printed === "string" ? `${printed}\n` : printed);
}

export function reportError({ code, message, hint }: ErrorValue): void {
  process.exitCode = 1;
  const { red, dim } = stderrStyle;
  process.stderr.write(
    `${red("error:")} ${plain(message)} ${dim(`(${code})`)}\n${hint ? `${plain(hint)}\n` : ""}`,
  );
}

function nearestWorkspace(): string {
  const here = workingDirectory();
  try {
    return enclosingWorkspace(here) ?? here;
  } catch {
    // The operation meets the same trouble, and reports it as a value.
    return here;
  }
}

/** A goto can remove the very folder that the shell is in, and the undo that follows must still find its way. */
function workingDirectory(): string {
  try {
    return process.cwd();
  } catch {
    return process.env.PWD ?? ".";
  }
}
