import { appendFileSync, mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { bundle } from "../bundle.ts";
import { temporaryFolder } from "../files.ts";
import { run, versionOf } from "./capture/contender.ts";
import type { Git } from "./capture/peers.ts";
import { repositoryIn } from "./capture/peers.ts";
import { Tree } from "./capture/tree.ts";
import { duration, machine, markdownTable, median, timed } from "./measure.ts";
import { connect, type RpcClient } from "./rpc-client.ts";

interface Options {
  rounds: number;
  work?: string;
}

const EDITED_FILES = 10;
const TARGET_RATIO = 20;

await new Command("npm run bench:sandbox --")
  .description(
    "Measure how soon a scratch fork is ready, beside `git worktree add`, and print a Markdown table.",
  )
  .argument("<tree>", "a large folder, such as the Linux source; it is only read")
  .option("--rounds <count>", "turns that each median is taken over", Number, 5)
  .option("--work <folder>", "keep the copy and its histories here, for the next run on this tree")
  .action(benchmark)
  .parseAsync();

async function benchmark(source: string, options: Options): Promise<void> {
  const tree = new Tree(source);
  const work = options.work ?? temporaryFolder("bench");
  mkdirSync(work, { recursive: true });
  await bundle();
  console.error("Copying, committing and capturing the tree");
  const folder = tree.copyTo(join(realpathSync(work), "folder"));
  const git = await repositoryIn(folder);
  const host = await connect(folder, join(work, "home"));
  try {
    await host.call("capture", {});
    console.error("Measuring");
    const edit = (): void =>
      tree.sample(EDITED_FILES).forEach((path) => appendFileSync(join(folder, path), "\n"));
    const times = await measure(host, git, edit, {
      worktree: join(realpathSync(work), "worktree"),
      // Git reads its pack from the system's cache in all rounds but the first.
      warm: () => tree.readCopy(folder),
      ...options,
    });
    const row = (name: string, ms: number): string[] => [
      name,
      duration(ms),
      `${(times.worktree / ms).toFixed(1)}×`,
    ];
    const table = markdownTable([
      ["", "Time", "Speed beside git"],
      row("`git worktree add`", times.worktree),
      row(`Scratch fork, pooled, ${EDITED_FILES} files away`, times.pooled),
      row("A confined `true` in that fork, from start to logged result", times.command),
      row("Putting the sandbox away after a command, in the background", times.tidying),
      row("Scratch fork with an empty pool (one run)", times.cold),
    ]);
    console.log(
      `${tree.paths.length.toLocaleString("en")} files. ${machine()}; ${await versionOf("git")}.\n\n${table}`,
    );
    if (times.worktree / times.pooled < TARGET_RATIO)
      throw new Error(`The target is ${TARGET_RATIO} times as fast.`);
  } finally {
    await host.stop();
    if (options.work === undefined) rmSync(work, { recursive: true, force: true });
  }
}

/** The two take turns, so that both meet the same load. Each fork is of a capture that no sandbox has held. */
async function measure(
  host: RpcClient,
  git: Git,
  edit: () => void,
  { worktree, rounds, warm }: { worktree: string; rounds: number; warm: () => void },
): Promise<Record<"cold" | "pooled" | "command" | "tidying" | "worktree", number>> {
  const { store } = await host.call("status", {});
  await host.call("sandboxes", {});
  rmSync(join(store, "cache", "scratch"), { recursive: true });
  await run("sync", [], ".");
  warm();
  const cold = await timed(() => host.call("fork", { sandbox: "scratch" }));

  const samples: Record<"pooled" | "command" | "tidying" | "worktree", number>[] = [];
  for (let round = 0; round < rounds; round++) {
    // So that no fork waits for the disk to take a whole checkout.
    await run("sync", [], ".");
    edit();
    const { id: from } = await host.call("capture", {});
    const name = `bench-${from}`;
    samples.push({
      pooled: await timed(() => host.call("fork", { from, name, sandbox: "scratch" })),
      command: await timed(() => host.call("check", { command: "true", threads: [name] })),
      // It answers once the sandbox is put away.
      tidying: await timed(() => host.call("sandboxes", {})),
      worktree: await timed(() => git("worktree", "add", "--quiet", "--detach", worktree)),
    });
    rmSync(worktree, { recursive: true });
    await git("worktree", "prune");
    console.error(`  Round ${round + 1}: pooled ${duration(samples[round]?.pooled ?? 0)}`);
  }
  const middle = (key: keyof (typeof samples)[number]): number =>
    median(samples.map((sample) => sample[key]));
  return {
    cold,
    pooled: middle("pooled"),
    command: middle("command"),
    tidying: middle("tidying"),
    worktree: middle("worktree"),
  };
}
