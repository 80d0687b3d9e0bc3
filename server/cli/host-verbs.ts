import type { Command } from "commander";
import { stopHost } from "../client/attach.ts";
import { relay } from "../client/relay.ts";
import { toResult } from "../protocol/errors.ts";
import { invocationOf, report, reportError } from "./invocation.ts";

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
