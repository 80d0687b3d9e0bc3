import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { type CallOptions, openWorkspace, type Workspace } from "../client/library.ts";
import { Failure, messageOf, type Result, toResult } from "../protocol/errors.ts";
import { isImagePath } from "../protocol/limits.ts";
import type { CommandLine, Operation } from "../protocol/operation.ts";
import type { Resumed } from "../protocol/operations/turns.ts";
import { features, type OperationName, operations } from "../protocol/table.ts";
import { type Grammar, grammarOf, type Invocation, invocationOf, report } from "./grammar.ts";
import { onlyLooking } from "./looking.ts";
import { firstPath, withPathsFromHere } from "./paths.ts";
import { printers } from "./print/index.ts";
import type { Printer } from "./print/printer.ts";
import { plain, style } from "./print/style.ts";

/** Gives each operation of the table its verb. */
export function addOperationVerbs(program: Command): void {
  for (const [feature, rows] of Object.entries(features)) {
    program.commandsGroup(`${feature}:`);
    for (const [name, row] of Object.entries<Operation>(rows)) {
      if (!row.cli) continue;
      const grammar = grammarOf(row, row.cli);
      const command = commandFor(program, row.cli.verb).description(row.summary);
      for (const argument of grammar.arguments) command.addArgument(argument);
      for (const option of grammar.options) command.addOption(option);
      const { cli } = row;
      if (cli.pathsLast)
        command.argument(
          "[paths...]",
          "only these files or folders; `--` before them says that they are no threads",
        );
      if (cli.failed) command.option("--exit-code", "exit with 1 if the answer is a failure");
      command.action(async () => {
        const invocation = invocationOf(command);
        const isTyped = command.optsWithGlobals().C === undefined && !invocation.json;
        const params = cli.pathsLast
          ? readWithPaths(command, grammar, isTyped ? firstPath(command.args, invocation.folder) : Infinity)
          : grammar.read(command.processedArgs, command.opts());
        const given = await toResult(async () => withOutsideImages(await withInput(params, cli)));
        if (!given.ok) return report(invocation, given, String);
        const sent = isTyped ? withPathsFromHere(given.value, invocation.folder) : given.value;
        const run = (env?: NodeJS.ProcessEnv): Promise<Result<unknown>> =>
          invoke(invocation, name as OperationName, sent, env);
        const isLooking = row.effect === "reads" && command.optsWithGlobals().C === undefined;
        const result = await (isLooking ? onlyLooking(invocation.folder, run) : run());
        if (result.ok && command.opts().exitCode && cli.failed?.(result.value)) process.exitCode = 1;
      });
    }
  }
  for (const group of program.commands.filter((command) => !command.description())) {
    group.description(`One of: ${group.commands.map((command) => command.name()).join(", ")}.`);
  }
}

function readWithPaths(command: Command, grammar: Grammar, firstPath: number): Record<string, unknown> {
  const at = Math.min(firstPath, grammar.arguments.length);
  const params = grammar.read(command.args.slice(0, at), command.opts());
  const paths = [params.paths ?? [], command.args.slice(at)].flat();
  return paths.length > 0 ? { ...params, paths } : params;
}

/** A secret that comes through a pipe stays out of the shell's history. */
async function withInput(
  params: Record<string, unknown>,
  { input, arguments: positional = [] }: CommandLine,
): Promise<Record<string, unknown>> {
  if (input === undefined) return params;
  const isUnsaid = [input, ...positional].every((name) => params[name] === undefined) && !process.stdin.isTTY;
  return isUnsaid || params[input] === "-" ? { ...params, [input]: await text(process.stdin) } : params;
}

/** A screenshot is rarely in the project. One that is named by an absolute path, or by way of `..`, goes as if pasted. */
async function withOutsideImages(params: Record<string, unknown>): Promise<Record<string, unknown>> {
  const files = (params.files ?? []) as string[];
  const outside = files.filter((path) => isImagePath(path) && (isAbsolute(path) || path.startsWith("..")));
  if (outside.length === 0) return params;
  // The host reads the type from the bytes.
  const read = async (path: string): Promise<object> => ({
    type: "image/png",
    base64: await readFile(path, "base64"),
  });
  const images = await Promise.all(outside.map(read)).catch((error: unknown) => {
    throw new Failure("invalid_argument", `Cannot attach an image: ${messageOf(error)}`, "Check its path.");
  });
  return { ...params, files: files.filter((path) => !outside.includes(path)), images };
}

function commandFor(program: Command, verb: string): Command {
  return verb
    .split(" ")
    .reduce(
      (parent, word) => parent.commands.find((known) => known.name() === word) ?? parent.command(word),
      program,
    );
}

async function invoke(
  invocation: Invocation,
  name: OperationName,
  params: Record<string, unknown>,
  env: NodeJS.ProcessEnv | undefined,
): Promise<Result<unknown>> {
  const printer = (printers as Record<string, Printer<unknown, unknown> | undefined>)[name];
  const watcher = invocation.json || typeof printer !== "object" ? undefined : printer.watch(params);
  const workspace = await openWorkspace(invocation.folder, {
    env,
    respond: { ...watcher?.respond, admitFiles },
  });
  watcher?.start?.(workspace);
  const clearProgress = showProgress(workspace);

  // The first Ctrl+C lets the operation wind up, and the second ends this process as usual.
  const interrupted = new AbortController();
  process.once("SIGINT", () => interrupted.abort());
  const call = workspace[name] as (params: unknown, options: CallOptions) => Promise<Result<unknown>>;
  const result = await call(params, { signal: interrupted.signal });

  clearProgress();
  watcher?.stop?.();
  await workspace.close();
  const print = watcher?.print ?? (typeof printer === "function" ? printer : undefined);
  report(
    { ...invocation, pages: operations[name].effect === "reads" },
    result,
    (value) => print?.(value, params) ?? JSON.stringify(value, null, 2),
  );
  if (name !== "resume" || !result.ok || invocation.json) return result;
  const { openTerminal } = await import("./terminal.ts");
  await openTerminal(result.value as Resumed, invocation.folder);
  return result;
}

/** Naming the thread in a command is consent enough. */
function admitFiles({ message }: { message: string }): boolean {
  process.stderr.write(`${style.yellow("warning:")} ${plain(message)}\n`);
  return true;
}

const CLEAR_LINE = "\r\x1b[K";

/** Shows the host's long work on one line of a terminal. Returns the function that clears it. */
export function showProgress(workspace: Workspace): () => void {
  const { stderr, env } = process;
  let shown = false;
  const clear = (): void => {
    if (shown) stderr.write(CLEAR_LINE);
    shown = false;
  };
  if (!stderr.isTTY || env.TERM === "dumb") return clear;
  workspace.on("progress", ({ title, done, total, finished }) => {
    if (finished) return clear();
    const count = [done, total].flatMap((number) => number?.toLocaleString("en") ?? []).join(" of ");
    stderr.write(`${CLEAR_LINE}${title}: ${count}`);
    shown = true;
  });
  return clear;
}
