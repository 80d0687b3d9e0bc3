import type { Command } from "commander";
import { enclosingWorkspace } from "../client/locate.ts";
import type { ErrorValue, Result } from "../protocol/errors.ts";
import { plain, stderrStyle } from "./print/style.ts";

/** What every verb takes. */
export interface Invocation {
  folder: string;
  json: boolean;
}

export function invocationOf(command: Command): Invocation {
  const { C: folder, json = false } = command.optsWithGlobals<{ C?: string; json?: boolean }>();
  return { folder: folder ?? nearestWorkspace(), json };
}

/** Prints a result, for programs or for people, and sets the exit code. */
export function report<Value>(
  { json }: Invocation,
  result: Result<Value>,
  print: (value: Value) => string | Uint8Array,
): void {
  if (!result.ok) process.exitCode = 1;
  if (json) return void process.stdout.write(`${JSON.stringify(result)}\n`);
  if (!result.ok) return reportError(result.error);
  const printed = print(result.value);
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
