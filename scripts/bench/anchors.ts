import { Command } from "commander";
import { groupBy } from "../../server/notes/groups.ts";
import type { Spot } from "../../server/protocol/notes.ts";
import { type Case, type Commit, commitOf, readCases } from "./anchors/cases.ts";
import { generate } from "./anchors/generate.ts";
import { inProcess, throughHost } from "./anchors/solvers.ts";
import { markdownTable } from "./measure.ts";

interface Scored extends Case {
  verdict: (typeof verdicts)[number];
}

const verdicts = ["right", "wrong", "lost"] as const;

const program = new Command("bench:anchors")
  .description("Scores re-anchoring on real histories.")
  .argument(
    "<repositories...>",
    "those to make cases from; with --labelled, one folder that holds them as OWNER/NAME",
  )
  .option("--count <n>", "cases to make from each", Number, 140)
  .option("--unscripted", "take only the changes that commits made themselves")
  .option("--labelled <file>", "take the cases from a file with one in JSON on each line")
  .option("--host", "go through the built host, which is slower")
  .parse();
const { labelled, host, ...options } = program.opts<{
  count: number;
  unscripted?: true;
  labelled?: string;
  host?: true;
}>();

const scored: Scored[] = [];
for await (const [commit, cases] of commits(program.args)) {
  const spots = await (host ? throughHost : inProcess)(commit, cases);
  scored.push(...cases.map((one, index) => ({ ...one, verdict: verdictOn(one, spots[index]) })));
}

console.log(
  markdownTable([
    ["Cases", "Count", "Right", "Wrong", "Lost"],
    row("All", scored),
    ...rowsBy("kind"),
    ...rowsBy("language"),
  ]),
);
for (const { id, kind, verdict } of scored.filter((one) => one.verdict !== "right"))
  console.error(`${verdict}: ${id} (${kind})`);

async function* commits(repositories: string[]): AsyncGenerator<[Commit, Case[]]> {
  for (const repository of repositories) {
    if (labelled === undefined)
      for await (const { commit, one } of generate(repository, options)) yield [commit, [one]];
    for (const cases of groupBy(
      labelled === undefined ? [] : readCases(labelled),
      (one) => `${one.before_commit} ${one.after_commit}`,
    ).values())
      yield [commitOf(cases[0] as Case, repository), cases];
  }
}

function verdictOn({ after }: Case, spot: Spot | undefined): Scored["verdict"] {
  if (!spot) return after ? "lost" : "right";
  return spot.path === after?.path && spot.line === after.line ? "right" : "wrong";
}

function rowsBy(field: "kind" | "language"): string[][] {
  const groups = [...groupBy(scored, (one) => one[field])].sort(([a], [b]) => a.localeCompare(b));
  return groups.map(([name, group]) => row(name, group));
}

function row(title: string, group: Scored[]): string[] {
  const shares = verdicts.map(
    (verdict) => group.filter((one) => one.verdict === verdict).length / group.length,
  );
  return [title, String(group.length), ...shares.map((share) => `${(100 * (share || 0)).toFixed(1)}%`)];
}
