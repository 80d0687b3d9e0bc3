import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { bundle } from "../bundle.ts";
import { temporaryFolder } from "../files.ts";
import { machine, markdownTable } from "./measure.ts";
import { measureAutoCaptures } from "./store/auto-captures.ts";
import { measureDisk } from "./store/disk.ts";
import { measureGrowth } from "./store/growth.ts";
import { measureLongHistory } from "./store/long-history.ts";

await new Command("npm run bench:store --")
  .description("Measure what a long history costs in time, and with a tree, on the disk.")
  .argument("[tree]", "a source tree of 200 MB or more, of which 200 MB are copied; it is only read")
  .option("--rows <names...>", "which of history, growth, disk and auto", [
    "history",
    "growth",
    "disk",
    "auto",
  ])
  .action(benchmark)
  .parseAsync();

async function benchmark(tree: string | undefined, { rows }: { rows: string[] }): Promise<void> {
  await bundle();
  const work = temporaryFolder("bench");
  const place = (name: string): string => {
    mkdirSync(join(work, name));
    return join(work, name);
  };
  try {
    const tables = [];
    if (rows.includes("history")) tables.push(await measureLongHistory(place("history")));
    if (rows.includes("growth")) tables.push(await measureGrowth(place("growth")));
    if (tree && rows.includes("disk")) tables.push(await measureDisk(place("disk"), tree));
    if (tree && rows.includes("auto")) tables.push(await measureAutoCaptures(place("auto"), tree));
    console.log([`${machine()}.`, ...tables.map(markdownTable)].join("\n\n"));
  } finally {
    rmSync(work, { recursive: true });
  }
}
