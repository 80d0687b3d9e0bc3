/** The command line: parses a verb, sends it to the host, and prints the answer. */
import { Command, CommanderError, Help } from "commander";
import { stopHost } from "../client/attach.ts";
import { relay } from "../client/relay.ts";
import { agentNames } from "../protocol/agents.ts";
import { toResult } from "../protocol/errors.ts";
import { version } from "../protocol/version.ts";
import { addCompletion } from "./completion.ts";
import { invocationOf, report, reportError } from "./grammar.ts";
import { addOperationVerbs } from "./operation-verbs.ts";
import { plain } from "./print/style.ts";

const BAD_USAGE = 2;
const USAGE_HINT = "Add --help to see how it is used.";

export async function main(args: string[]): Promise<void> {
  // A reader such as `head` may leave before all is printed.
  process.stdout.on("error", () => process.exit());
  const program = new Command("forkpoint")
    .description("Save states for work with a coding agent: capture, fork and go back, in one folder.")
    .version(version)
    .option("-C <dir>", "the workspace; by default the nearest folder that has a store, else the current one")
    .option("--json", "print the result as JSON")
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(plain(text)) })
    .showHelpAfterError(USAGE_HINT)
    .exitOverride();
  addOperationVerbs(program);
  addHostVerbs(program.commandsGroup("Host:"));
  addCompletion(program);
  program.helpCommand(true);
  if (!args.includes("--all")) leadWithFew(program);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    process.exitCode = BAD_USAGE;
    if (args.includes("--json")) reportBadUsage(error);
  }
}

const FIRST_VERBS = [
  "status",
  "threads",
  "chat",
  "diff",
  "fork",
  "goto",
  "undo",
  "revert",
  "try",
  "why",
  "search",
  "connect",
];

function leadWithFew(program: Command): void {
  const help = new Help();
  program.configureHelp({
    showGlobalOptions: true,
    visibleCommands: (command) =>
      command === program
        ? FIRST_VERBS.flatMap((verb) => program.commands.filter((each) => each.name() === verb))
        : help.visibleCommands(command),
    groupItems: (_, visible, groupOf) =>
      new Map(
        visible[0] ? [[visible[0] instanceof Command ? "Commands:" : groupOf(visible[0]), visible]] : [],
      ),
  });
  program.addHelpText(
    "after",
    "\nSee every command with `forkpoint --help --all`, and one with `forkpoint COMMAND --help`.",
  );
}

function reportBadUsage({ code, message }: CommanderError): void {
  const cause = code === "commander.help" ? "A verb is missing." : message.replace(/^error: /, "");
  const error = { code: "invalid_argument", message: cause, hint: USAGE_HINT };
  process.stdout.write(`${JSON.stringify({ ok: false, error })}\n`);
}

/** The verbs that are doors to the host, and no operations. */
export function addHostVerbs(program: Command): void {
  const serve = program
    .command("serve")
    .description("Speak LSP and every operation as JSON-RPC.")
    .requiredOption("--stdio", "on standard input and output")
    // Language clients add flags of their own, such as --clientProcessId.
    .allowUnknownOption()
    .allowExcessArguments()
    .action(async () => {
      const pipes = { input: process.stdin, output: process.stdout, env: process.env };
      const failure = await relay(invocationOf(serve).folder, pipes);
      if (failure) reportError(failure);
      process.stdin.destroy();
    });

  const mcp = program
    .command("mcp")
    .description("Offer captures, forks, notes and search to other agents, as an MCP server on stdio.")
    .option("--read-only", "only the tools that read")
    .action(async () => {
      const { serveMcp } = await import("./mcp.ts");
      await serveMcp(invocationOf(mcp).folder, mcp.opts<{ readOnly?: true }>());
    });

  // Listed for its help alone: bin.ts runs a hook without loading any of this.
  program
    .command("hook")
    .description("Record one hook event of another agent, read from standard input.")
    .argument("<agent>", agentNames.join(", "));

  const stop = program
    .command("host")
    .description("One of: stop.")
    .command("stop")
    .description("End the folder's host, if one runs. A running turn is cancelled and captured.")
    .action(async () => {
      const invocation = invocationOf(stop);
      const result = await toResult(async () => ({ stopped: await stopHost(invocation.folder) }));
      report(invocation, result, ({ stopped }) => (stopped ? "Stopped the host." : "No host is running."));
    });
}
