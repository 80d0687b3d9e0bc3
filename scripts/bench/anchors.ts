import { Command } from "commander";
import { groupBy } from "../../server/notes/groups.ts";
import type { Spot } from "../../server/protocol/notes.ts";
import { type Case, commitOf, isHeldOut, readCases } from "./anchors/cases.ts";
import { inProcess, throughHost } from "./anchors/solvers.ts";
import { markdownTable } from "./measure.ts";

interface Scored extends Case {
  verdict: (typeof verdicts)[number];
}

const verdicts = ["right", "wrong", "lost"] as const;

const program = new Command("bench:anchors")
  .description("Scores re-anchoring on labelled cases from real histories.")
  .argument("<cases>", "a file with one case in JSON per line")
  .argument("<repositories>", "a folder that holds their repositories, as OWNER/NAME")
  .option("--host", "go through the built host, which is slower")
  .option("--every <n>", "take only every nth commit", Number, 1)
  .parse();
const [file = "", repositories = ""] = program.args;
const { host, every } = program.opts<{ host?: true; every: number }>();

const scored: Scored[] = [];
const commits = groupBy(readCases(file), (one) => `${one.before_commit} ${one.after_commit}`);
for (const cases of [...commits.values()].filter((_, index) => index % every === 0)) {
  const [first] = cases;
  const spots = first ? await (host ? throughHost : inProcess)(commitOf(first, repositories), cases) : [];
  scored.push(...cases.map((one, index) => ({ ...one, verdict: verdictOn(one, spots[index]) })));
}

console.log(
  markdownTable([
    ["Cases", "Count", "Right", "Wrong", "Lost"],
    row("All", scored),
    row(
      "Used for tuning",
      scored.filter((one) => !isHeldOut(one)),
    ),
    row("Held out", scored.filter(isHeldOut)),
    row("Moves between files", scored.filter(isMoveBetweenFiles)),
    ...rowsBy("kind"),
    ...rowsBy("language"),
  ]),
);
for (const { id, kind, verdict } of scored.filter((one) => one.verdict !== "right" && !isHeldOut(one))) {
  console.error(`${verdict}: ${id} (${kind})`);
}

function verdictOn({ after }: Case, spot: Spot | undefined): Scored["verdict"] {
  if (!spot) return after ? "lost" : "right";
  return spot.path === after?.path && spot.line === after.line ? "right" : "wrong";
}

/** The symbol left its file, as opposed to going along with it. */
function isMoveBetweenFiles({ kind, before, after }: Case): boolean {
  return kind.startsWith("move") && before.path !== after?.path;
}

function rowsBy(field: "kind" | "language"): string[][] {
  const groups = [...groupBy(scored, (one) => one[field])].sort(([a], [b]) => a.localeCompare(b));
  return groups.map(([name, group]) => row(`\`${name}\``, group));
}

function row(title: string, group: Scored[]): string[] {
  const shares = verdicts.map(
    (verdict) => group.filter((one) => one.verdict === verdict).length / group.length,
  );
  return [title, String(group.length), ...shares.map((share) => `${(100 * (share || 0)).toFixed(1)}%`)];
}
