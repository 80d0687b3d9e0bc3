import type { Command } from "commander";
import { stopHost } from "../client/attach.ts";
import { relay } from "../client/relay.ts";
import { agentNames } from "../protocol/agents.ts";
import { toResult } from "../protocol/errors.ts";
import { invocationOf, report, reportError } from "./grammar.ts";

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
    .action(async () => {
      const { serveMcp } = await import("./mcp.ts");
      await serveMcp(invocationOf(mcp).folder);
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
