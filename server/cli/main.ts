import { Command, CommanderError } from "commander";
import { version } from "../protocol/version.ts";
import { addHostVerbs } from "./host-verbs.ts";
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
  program.helpCommand(true);
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    process.exitCode = BAD_USAGE;
    if (args.includes("--json")) reportBadUsage(error);
  }
}

function reportBadUsage({ code, message }: CommanderError): void {
  const cause = code === "commander.help" ? "A verb is missing." : message.replace(/^error: /, "");
  const error = { code: "invalid_argument", message: cause, hint: USAGE_HINT };
  process.stdout.write(`${JSON.stringify({ ok: false, error })}\n`);
}
