/**
 * Replays real commits as an agent's turns, lands them by a seeded mix of git's operations while a teammate commits too,
 * and asks `why` about the lines that survive. The answer key is `git blame -w` of the real history. For a line such as
 * `}` two diffs can both be right, so a line is scored only if the real history added its text once.
 * Usage: npm run bench:landing -- REPOSITORY [COMMITS] [SEED]
 */
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { duration, machine, markdownTable, median, timed } from "./measure.ts";
import { connect } from "./rpc-client.ts";

const [source = ".", length = "300", seed = "1"] = process.argv.slice(2);
/** Lines asked about, of the turns' and of the teammate's. */
const SAMPLE = { turns: 1500, teammate: 500 };

const root = mkdtempSync(join(tmpdir(), "forkpoint-landing-"));
const env = { PATH: process.env.PATH, HOME: root, GIT_CONFIG_NOSYSTEM: "1", GIT_EDITOR: "true" };
const gitAt =
  (folder: string, more = {}) =>
  (args: string[], input?: Buffer): Buffer =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@localhost", ...args], {
      cwd: folder,
      env: { ...env, ...more },
      input,
      stdio: "pipe",
      maxBuffer: 2 ** 30,
    });
const [remote, folder, second] = [join(root, "remote.git"), join(root, "work"), join(root, "second")];
const [real, server, git] = [
  gitAt(resolve(source)),
  gitAt(remote, { GIT_AUTHOR_NAME: "Teammate" }),
  gitAt(folder),
];
const text = (output: Buffer): string => output.toString().trim();
const patchOf = (commit: string): Buffer => real(["diff", "--binary", "--no-renames", `${commit}^`, commit]);

let draws = 0;
const random = (below: number): number =>
  createHash("sha256").update(`${seed} ${draws++}`).digest().readUInt32BE() % below;

const [start = "", ...commits] = text(real(["rev-list", "--first-parent", `-${Number(length) + 1}`, "HEAD"]))
  .split("\n")
  .reverse();
gitAt(root)(["clone", "--bare", "--shared", resolve(source), remote]);
server(["update-ref", "refs/heads/trunk", start]);
server(["symbolic-ref", "HEAD", "refs/heads/trunk"]);
gitAt(root)(["clone", "--single-branch", remote, folder]);

const turns = new Set<string>();
const used = new Map<string, number>();
const client = await connect(folder, join(root, "home"));
try {
  await client.call("capture", {});
  while (commits.length > 0) await task();
  const key = answerKey();
  const rows = [["In the folder", ...(await score(client, key))]];
  for (const { id } of await client.call("threads", { all: true }))
    await client.call("share", { thread: id, yes: true });
  gitAt(root)(["clone", "--single-branch", remote, second]);
  const other = await connect(second, join(root, "other home"));
  try {
    await other.call("fetch", {});
    rows.push(["In another clone, after a fetch", ...(await score(other, key))]);
  } finally {
    await other.stop();
  }
  console.log(
    markdownTable([
      ["", "Lines", "Right turn", "Wrong turn", "Teammate's lines", "Given to a turn", "Median time"],
      ...rows,
    ]),
  );
  console.log(
    `\n${turns.size} turns; ${Array.from(used, ([name, times]) => `${name} ${times}`).join(", ")}.\n${machine()}.`,
  );
} finally {
  await client.stop();
  rmSync(root, { recursive: true, force: true });
}

/** A branch of one to four turns. The commit before them is the teammate's, and arrives meanwhile if it can. */
async function task(): Promise<void> {
  const theirs = random(2) === 0 ? commits.shift() : undefined;
  const own = commits.splice(0, 1 + random(4));
  const branch = `task-${commits.length}`;
  if (theirs) commitOnServer(`${theirs}^{tree}`);
  if (theirs && !areIndependent(theirs, own)) git(["pull", "--ff-only"]);
  git(["switch", "-c", branch]);
  const commitAll = (...options: string[]): void => {
    git(["add", "--all", "--force"]);
    git(["commit", "--allow-empty", "-m", branch, ...options]);
  };
  for (const [at, commit] of own.entries()) {
    const event = { agent: "claude", conversation: branch, turn: commit } as const;
    await client.call("agentEvent", { ...event, phase: "prompt", text: commit });
    git(["apply", "--allow-empty", "--whitespace=nowarn"], patchOf(commit));
    await client.call("agentEvent", { ...event, phase: "end" });
    turns.add(commit);
    if (random(4) === 0 && text(git(["status", "--short"]))) {
      note("stash");
      for (const args of [
        ["stash", "-u"],
        ["stash", "pop"],
      ]) {
        git(args);
        await client.call("capture", {});
      }
    }
    const hasCommit = text(git(["rev-list", "trunk.."])) !== "";
    if (at < own.length - 1 && random(3) === 0) continue;
    if (hasCommit && random(3) === 0) commitAll(note("amend", "--amend"));
    else commitAll();
  }
  const first = text(git(["rev-parse", "trunk"]));
  const way = note(
    ["merge", "rebase", "cherry-pick", "squash on the server", "squash in the folder"][random(5)] ?? "",
  );
  if (way === "rebase") git(["pull", "--rebase", "origin", "trunk"]);
  if (way === "squash on the server") {
    git(["push", "origin", branch]);
    commitOnServer(text(server(["merge-tree", "--write-tree", "trunk", branch])));
  }
  git(["switch", "trunk"]);
  if (random(2) === 0) await client.call("status", {});
  git(["pull", "--ff-only"]);
  if (way === "merge" || way === "rebase") git(["merge", way === "merge" ? "--no-ff" : "--ff-only", branch]);
  if (way === "cherry-pick" && own.length > 0)
    git(["cherry-pick", "--keep-redundant-commits", `${first}..${branch}`]);
  if (way === "squash in the folder") {
    git(["merge", "--squash", branch]);
    commitAll();
  }
  git(["branch", "-D", branch]);
  git(["push", "origin", "trunk"]);
  await client.call("capture", {});
}

function note(operation: string, result = operation): string {
  used.set(operation, (used.get(operation) ?? 0) + 1);
  return result;
}

function commitOnServer(tree: string): void {
  server([
    "update-ref",
    "refs/heads/trunk",
    text(server(["commit-tree", tree, "-p", "trunk", "-m", "On the server"])),
  ]);
}

/** Whether the commits give the same files in the other order. */
function areIndependent(theirs: string, own: string[]): boolean {
  const staging = gitAt(remote, { GIT_INDEX_FILE: join(root, "index") });
  try {
    staging(["read-tree", `${theirs}^`]);
    for (const commit of [...own, theirs])
      staging(["apply", "--cached", "--allow-empty", "--whitespace=nowarn"], patchOf(commit));
    return text(staging(["write-tree"])) === text(real(["rev-parse", `${own.at(-1) ?? theirs}^{tree}`]));
  } catch {
    return false;
  }
}

interface Question {
  path: string;
  line: number;
  commit: string;
}

/** A sample of the surviving lines. */
function answerKey(): Record<keyof typeof SAMPLE, Question[]> {
  if (text(git(["rev-parse", "HEAD^{tree}"])) !== text(real(["rev-parse", "HEAD^{tree}"])))
    throw new Error("The replay ended with other files.");
  const changed = text(
    real(["diff", "--numstat", "--no-renames", "--diff-filter=AM", "-z", start, "HEAD"]),
  ).matchAll(/(?:^|\0)\d+\t\d+\t([^\0]+)/g);
  const added = new Map<string, number>();
  const log = real([
    "log",
    "--first-parent",
    "--patch",
    "--unified=0",
    "--ignore-all-space",
    "--format=",
    "HEAD",
  ]).toString();
  for (const [, line = ""] of log.matchAll(/^\+(.*)$/gm))
    added.set(line.trim(), (added.get(line.trim()) ?? 0) + 1);
  const isText = ([, path = ""]: string[]): boolean => !readFileSync(join(folder, path)).includes(0);
  const lines = [...changed].filter(isText).flatMap(([, path = ""]) =>
    Array.from(
      real(["blame", "-w", "-l", "-s", "--first-parent", `${start}..HEAD`, "--", path])
        .toString()
        .matchAll(/^(\w{40}) .*?(\d+)\) (.*)$/gm),
      ([, commit = "", line, words = ""]) =>
        added.get(words.trim()) === 1 ? { path, line: Number(line), commit } : [],
    ).flat(),
  );
  const sample = (isTurn: boolean, size: number): Question[] => {
    const all = lines.filter(({ commit }) => turns.has(commit) === isTurn);
    return all.filter(() => random(all.length) < size);
  };
  return { turns: sample(true, SAMPLE.turns), teammate: sample(false, SAMPLE.teammate) };
}

async function score(asked: typeof client, key: ReturnType<typeof answerKey>): Promise<string[]> {
  const tally = { right: 0, wrong: 0, claimed: 0 };
  const times: number[] = [];
  for (const { path, line, commit } of [...key.turns, ...key.teammate]) {
    let turn: string | undefined;
    times.push(
      await timed(
        async () =>
          (turn = (await asked.call("why", { path, line }).catch(() => undefined))?.written?.prompt),
      ),
    );
    if (turn) tally[!turns.has(commit) ? "claimed" : turn === commit ? "right" : "wrong"]++;
    if (process.env.VERBOSE && turn !== (turns.has(commit) ? commit : undefined))
      console.log(`${path}:${line} is ${commit.slice(0, 8)}'s, not ${turn?.slice(0, 8)}'s`);
  }
  const share = (part: number, { length: all }: unknown[]): string => `${((100 * part) / all).toFixed(2)}%`;
  return [
    String(key.turns.length),
    share(tally.right, key.turns),
    share(tally.wrong, key.turns),
    String(key.teammate.length),
    share(tally.claimed, key.teammate),
    duration(median(times)),
  ];
}
