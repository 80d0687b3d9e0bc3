import { mkdirSync, realpathSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Command, Option } from "commander";
import { bundle } from "../bundle.ts";
import { temporaryFolder } from "../files.ts";
import { startWatchman } from "../watchman.ts";
import { versionOf } from "./capture/contender.ts";
import { Forkpoint } from "./capture/forkpoint.ts";
import { jujutsu, jujutsuWithWatchman, repositoryIn, shadowGit } from "./capture/peers.ts";
import { type Field, rows } from "./capture/rows.ts";
import { Tree } from "./capture/tree.ts";
import { machine, markdownTable } from "./measure.ts";

interface Options {
  rows: (keyof typeof rows)[];
  rounds: number;
  work?: string;
}

const SMALL_TREE_FILES = 1000;
const EDITED_FILES = 10;

await new Command("npm run bench --")
  .description("Measure captures and gotos beside shadow git and jj, and print a Markdown table.")
  .argument("<tree>", "a folder of at least 1,000 files, such as the Linux source; it is only read")
  .addOption(
    new Option("--rows <names...>", "what to measure").choices(Object.keys(rows)).default(Object.keys(rows)),
  )
  .option("--rounds <count>", "turns that each median is taken over", Number, 15)
  .option("--work <folder>", "keep the copies and their histories here, for the next run on this tree")
  .action(benchmark)
  .parseAsync();

async function benchmark(source: string, options: Options): Promise<void> {
  const tree = new Tree(source);
  const work = options.work ?? temporaryFolder("bench");
  mkdirSync(work, { recursive: true });
  await bundle();
  const [git, jj, watchman] = await Promise.all(["git", "jj", "watchman"].map(versionOf));
  const folder = (name: string): string => join(realpathSync(work), name);
  const edited = tree.sample(EDITED_FILES);
  const few = [...new Set([...edited, ...tree.sample(SMALL_TREE_FILES)])].slice(0, SMALL_TREE_FILES);

  console.error("Copying the tree");
  const server = watchman ? await startWatchman(folder("own-watchman")) : undefined;
  await repositoryIn(tree.copyTo(folder("checkout")));
  const field: Field = {
    tree,
    forkpoint: new Forkpoint("with the system's watcher", tree.copyTo(folder("forkpoint"))),
    scanning: new Forkpoint("by scan", tree.copyTo(folder("scanning")), { FORKPOINT_WATCH: "scan" }),
    watched:
      server &&
      new Forkpoint("through Watchman", tree.copyTo(folder("watched")), {
        FORKPOINT_WATCH: "watchman",
        ...server.env,
      }),
    checkout: new Forkpoint("in a packed git checkout", folder("checkout")),
    small: new Forkpoint("Forkpoint on the small tree", tree.copyTo(folder("small"), few)),
    git: shadowGit(tree.copyTo(folder("git"))),
    jj: jj ? jujutsu(tree.copyTo(folder("jj"))) : undefined,
    watchedJj: jj && watchman ? await jujutsuWithWatchman(tree.copyTo(folder("watchman"))) : undefined,
    edited,
    rounds: options.rounds,
  };
  try {
    const lines = [["", "Forkpoint", "Beside it"]];
    for (const row of options.rows) {
      console.error(`Measuring: ${row}`);
      const measured = await rows[row](field);
      for (const line of measured) console.error(`  ${line.filter(Boolean).join(": ")}`);
      lines.push(...measured);
    }
    const peers = [git, jj?.replace(/-.*/, ""), watchman && `watchman ${watchman}`]
      .filter(Boolean)
      .join(", ");
    console.log(
      `${tree.paths.length.toLocaleString("en")} files. ${machine()}; ${peers}.\n\n${markdownTable(lines)}`,
    );
  } finally {
    for (const contender of [
      field.forkpoint,
      field.scanning,
      field.watched,
      field.checkout,
      field.small,
      field.watchedJj,
    ])
      await contender?.close?.();
    await server?.stop();
    if (options.work === undefined) rmSync(work, { recursive: true });
  }
}
