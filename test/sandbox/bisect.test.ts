import { describe, expect, test } from "vitest";
import { playing } from "../agents/events.ts";
import { isLinux } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";

const command = "! grep -r BUG src";

/** Turns that each add a file, with `planted` as well in some. */
async function withTurns(count: number, planted: Record<number, Record<string, string>>, options = {}) {
  const p = await project({ "src/a.txt": "1\n2\n3\n4\n5\n" }, options);
  const start = (await p.ok.capture()).id;
  const claude = playing(p, "claude");
  const turns = [start];
  for (let at = 1; at <= count; at++)
    turns.push(await claude.turn(`Turn ${at}`, { [`src/${at}.txt`]: "fine\n", ...planted[at] }));
  return { ...p, claude, turns };
}

describe.runIf(isLinux)("bisect", () => {
  test("finds the turn and its guilty hunk without touching the folder, and revert takes back just that", async () => {
    const p = await withTurns(7, { 3: { "src/a.txt": "one\n2\nBUG\n4\nfive\n" } });
    const before = p.files();
    const found = await p.ok.bisect({ command });
    expect(found).toMatchObject({
      outcome: "found",
      capture: p.turns[3],
      culprit: { prompt: "Turn 3", capture: { author: { name: "Claude Code" } } },
      runs: 5,
      hunks: [{ path: "src/a.txt", line: 3, removed: "3\n", added: "BUG\n" }],
      output: "src/a.txt:BUG\n",
    });
    expect(p.files()).toEqual(before);
    expect(await p.ok.bisect({ command })).toMatchObject({ capture: p.turns[3], runs: 0 });

    const [, ...undo] = /To undo them: (.*)/.exec((await p.cli("bisect", command)).stdout)[1].split(" ");
    expect((await p.cli(...undo)).code).toBe(0);
    expect(p.files()).toEqual({ ...before, "src/a.txt": "one\n2\n3\n4\nfive\n" });
    expect(await p.ok.bisect({ command })).toMatchObject({ outcome: "passes", capture: null });
  });

  test("names hunks that fail only together, and each of those that fail alone", async () => {
    const p = await withTurns(1, { 1: { "src/a.txt": "BUG\n2\nthree\n4\nBUG\n" } });
    const lines = async (check: string) =>
      (await p.ok.bisect({ command: check })).hunks.map(({ line }) => line);
    expect(await lines("test $(grep -c BUG src/a.txt) != 2")).toEqual([1, 5]);
    expect(await lines(command)).toEqual([1, 5]);
  });

  test("skips what exits with 125, and says so if that hides the answer", async () => {
    const p = await withTurns(5, { 4: { "src/b.txt": "BUG\n" } });
    const skipping = (at: number) =>
      `test -f src/${at}.txt -a ! -f src/${at + 1}.txt && exit 125; ${command}`;
    expect((await p.ok.bisect({ command: skipping(2) })).capture).toBe(p.turns[4]);
    expect(await p.ok.bisect({ command: skipping(3) })).toMatchObject({
      outcome: "undecided",
      message: expect.stringMatching(/Turn 3.*Turn 4/),
    });
  });

  test("says that the start fails, until a new test is laid over the old states", async () => {
    const p = await withTurns(3, { 2: { "src/b.txt": "BUG\n" } });
    p.write({ "test.sh": command });
    expect((await p.ok.bisect({ command: "sh test.sh" })).outcome).toBe("start_fails");
    expect((await p.ok.bisect({ command: "sh test.sh", with: ["test.sh"] })).capture).toBe(p.turns[2]);
    expect((await failure(p.workspace.bisect({ command, with: ["none"] }))).code).toBe("not_found");
  });

  test("blames a hand edit, and what git brought", async () => {
    const p = await withTurns(0, {});
    p.git("init", "-qb", "main");
    p.git("add", ".");
    p.git("commit", "-qm", "Start");
    p.git("clone", "-q", ".", "../other");
    p.write({ "../other/src/theirs.txt": "PULLED\n" });
    p.git("-C", "../other", "add", ".");
    p.git("-C", "../other", "commit", "-qm", "Theirs");
    await p.claude.turn("One", { "src/1.txt": "fine\n" });
    p.git("pull", "-q", "../other");
    await p.claude.turn("Two", { "src/2.txt": "fine\n" });
    p.write({ "src/mine.txt": "BUG\n" });
    await p.claude.turn("Three", { "src/3.txt": "fine\n" });
    expect(await p.ok.bisect({ command })).toMatchObject({
      message: expect.stringContaining("by hand"),
      hunks: [{ path: "src/mine.txt" }],
    });
    expect(await p.ok.bisect({ command: "! grep -r PULLED src" })).toMatchObject({
      message: expect.stringContaining("pull"),
      hunks: [],
    });
  });

  test("notices a flaky check, and a remembered verdict that no longer holds", async () => {
    // Without confinement a command can keep count outside its sandbox.
    const p = await withTurns(3, { 1: { "src/b.txt": "BUG\n" } }, { env: { FORKPOINT_BWRAP: "/none" } });
    const flaky = "echo >> ~/runs; case $(wc -l < ~/runs) in 1|3) exit 1;; esac";
    expect((await p.ok.bisect({ command: flaky })).outcome).toBe("flaky");
    const changing = `test -f ~/lenient || ${command}`;
    p.write({ "../user/lenient": "" });
    await p.ok.check({ command: changing, threads: [p.turns[2]] });
    p.remove("../user/lenient");
    expect((await p.ok.bisect({ command: changing })).capture).toBe(p.turns[1]);
  });

  test("reports progress, and can be cancelled", async () => {
    const p = await withTurns(2, {});
    const stop = new AbortController();
    p.workspace.on("progress", ({ title }) => title === "Bisecting" && stop.abort());
    expect((await failure(p.workspace.bisect({ command: "sleep 600" }, { signal: stop.signal }))).code).toBe(
      "cancelled",
    );
    expect((await p.ok.status()).checking).toEqual([]);
  });
});
