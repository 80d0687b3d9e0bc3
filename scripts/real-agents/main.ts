/** Runs the real agents against a scripted model, where loopback is the only network, and checks what Forkpoint does. */

import { spawnSync } from "node:child_process";
import { networkInterfaces } from "node:os";
import { Argument, Command, Option } from "commander";
import { messageOf } from "../../server/protocol/errors.ts";
import type { KnownAgentName } from "../../server/protocol/hosted-agents.ts";
import { agentTitle, knownAgents } from "../../server/protocol/hosted-agents.ts";
import { bundle } from "../bundle.ts";
import { checks } from "./checks.ts";
import { installAgents } from "./install.ts";
import { startTrial } from "./trial.ts";

const names = Object.keys(knownAgents) as KnownAgentName[];

await new Command("npm run test:agents --")
  .addArgument(new Argument("[agents...]").choices(names).default(names))
  .addOption(new Option("--checks <names...>").choices(Object.keys(checks)).default(Object.keys(checks)))
  .option("--rounds <count>", "forks that each median is taken over", Number, 1)
  .action(main)
  .parseAsync();

async function main(
  agents: KnownAgentName[],
  options: { checks: (keyof typeof checks)[]; rounds: number },
): Promise<void> {
  const path = installAgents(agents);
  const hasNetwork = Object.values(networkInterfaces()).some((addresses) =>
    addresses?.some(({ internal }) => !internal),
  );
  if (hasNetwork) {
    const isolated = [
      "--dev-bind",
      "/",
      "/",
      "--unshare-net",
      "--die-with-parent",
      process.execPath,
      ...process.execArgv,
    ];
    const { status, error } = spawnSync("bwrap", [...isolated, ...process.argv.slice(1)], {
      stdio: "inherit",
    });
    if (error) console.error("This needs Linux with bubblewrap, to keep the agents off the network.");
    process.exit(status ?? 1);
  }
  await bundle();
  for (const agent of agents) {
    for (const name of options.checks) {
      const trial = await startTrial(agent, path);
      const verdict = await checks[name](trial, options.rounds).catch((error: unknown) => {
        process.exitCode = 1;
        return `FAILED, and ${trial.base} is kept: ${error instanceof Error ? error.stack : messageOf(error)}`;
      });
      await trial.stop({ keep: verdict.startsWith("FAILED") });
      console.log(`${agentTitle(agent)}, ${name}: ${verdict}`);
    }
  }
}
