import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { type Result, unwrap } from "../../server/protocol/errors.ts";
import type { TurnResult } from "../../server/protocol/operations/turns.ts";
import { runCommandLine } from "../built.ts";
import { bundle } from "../bundle.ts";
import { temporaryFolder } from "../files.ts";
import { freePort } from "../free-port.ts";
import { machine, markdownTable } from "./measure.ts";

/** Runs a verb of the built command line, and gives its value. */
type Cli = <Value>(...args: string[]) => Value;

const FORK_TURN = 10;
const TURNS = 12;
const TARGET = 0.99;

await new Command("npm run bench:cache --")
  .description("Measure how much of a fork's shared prefix a real llama-server serves from its cache.")
  .argument("<model>", "a GGUF file with a context of at least 32,768 tokens")
  .option("--server <program>", "llama.cpp's server", "llama-server")
  .action(benchmark)
  .parseAsync();

async function benchmark(model: string, { server }: { server: string }): Promise<void> {
  await bundle();
  const port = await freePort();
  const options = `--host 127.0.0.1 --port ${port} -c 32768 -np 1 -n 16 --offline --chat-template chatml`;
  const llama = spawn(server, ["-m", model, ...options.split(" ")], { stdio: "ignore" });
  await once(llama, "spawn");
  const work = temporaryFolder("bench");
  const folder = join(work, "project");
  mkdirSync(folder);
  const cli = cliIn(folder, {
    PATH: process.env.PATH,
    FORKPOINT_HOME: join(work, "home"),
    OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`,
    FORKPOINT_MODEL: "local",
  });
  try {
    while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok) {
      if (llama.exitCode !== null) throw new Error(`${server} ended. Run it on ${model} to see why.`);
      await sleep(100);
    }
    console.log(`${markdownTable(measure(cli, folder))}\n\n${machine()}`);
  } finally {
    llama.kill();
    cli("host", "stop");
    rmSync(work, { recursive: true, force: true });
  }
}

function measure(cli: Cli, folder: string): string[][] {
  writeFileSync(join(folder, "AGENTS.md"), "Keep functions short.\n");
  const turns = Array.from({ length: TURNS }, (_, index) => {
    // An edit before each turn puts notices of changed files into the history as well.
    writeFileSync(join(folder, "count.txt"), `${index}\n`);
    return cli<TurnResult>("run", `Turn ${index + 1}: what does @count.txt say now?`);
  });
  const { capture, usage } = turns[FORK_TURN - 1] as TurnResult;
  // Counted on the parent, so that a fork whose request differed would lose its share and not shrink the whole.
  const shared = (usage.input ?? 0) + (usage.output ?? 0);
  const row = (name: string, ...options: string[]): { cells: string[]; share: number } => {
    const { id } = cli<{ id: string }>("fork", capture, ...options);
    const { input, cached } = cli<TurnResult>("run", `${name}: try another way.`, "--thread", id).usage;
    const share = Math.min(1, (cached ?? 0) / shared);
    return { share, cells: [name, ...[shared, input, cached].map(String), `${(share * 100).toFixed(1)}%`] };
  };

  const forks = [row(`Fork at turn ${FORK_TURN}`), row("In a scratch sandbox", "--sandbox", "scratch")];
  cli("host", "stop");
  forks.push(row("After a host restart"));
  const control = row("Control, with other instructions", "--instructions", "Answer in French.");
  if (forks.some(({ share }) => share < TARGET)) process.exitCode = 1;
  return [
    ["Case", "Shared prefix", "Input", "Cached", "Share of the prefix"],
    ...[...forks, control].map(({ cells }) => cells),
  ];
}

function cliIn(folder: string, env: NodeJS.ProcessEnv): Cli {
  return <Value>(...args: string[]): Value =>
    unwrap(JSON.parse(runCommandLine(folder, env, ...args, "--json")) as Result<Value>);
}
