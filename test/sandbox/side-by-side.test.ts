import { describe, expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { command, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { isLinux } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";

const source = (value: string | number) => `export function answer() {\n  return ${value};\n}\n`;
const states = async (p) => (await p.ok.attempts({})).map(({ state }) => state);

describe.runIf(isLinux)("trying several ways", () => {
  test("runs eight at once while the person works, and compares them", async () => {
    const p = await withModel({ "app.js": source(0) });
    const all = gate();
    p.model.otherwise(({ prompt, results }) =>
      results.length > 0
        ? { text: `Now ${prompt}.`, usage: { input: 20, cached: 8, output: 2 } }
        : {
            ...write("app.js", source(prompt)),
            hold: all.opened,
            usage: { input: 10, cached: 0, output: 1 },
          },
    );
    const prompts = ["1", "2", "3", "4", "5", "6", "7", "8"];
    const trying = p.ok.tryWays({ prompts, check: "touch made-by-check; grep 'return 3' app.js" });
    await expect.poll(() => p.model.requests.length).toBe(8);
    expect(await states(p)).toEqual(prompts.map(() => "running"));
    await p.change({ "mine.txt": "typed meanwhile\n" });
    all.open();

    const { threads } = await trying;
    expect(threads.map(({ check }) => check.exitCode)).toEqual([1, 1, 0, 1, 1, 1, 1, 1]);
    expect(threads[2]).toMatchObject({
      thread: { name: "try-1.3" },
      model: "scripted",
      turns: [{ prompt: "3", answer: "Now 3.", outcome: { status: "completed" } }],
      files: [{ path: "app.js", status: "modified" }],
      lines: { added: 1, removed: 1 },
      symbols: [{ status: "modified", symbol: { name: "answer" } }],
      check: { output: "  return 3;\n" },
      usage: { input: 30, cached: 8, output: 3 },
      attempt: { state: "completed", passed: true },
      leftOut: [],
    });
    expect(p.files()).toEqual({ "app.js": source(0), "mine.txt": "typed meanwhile\n" });
    expect((await p.ok.sandboxes({})).pool).toEqual({ inUse: 0, idle: 4 });

    await p.stopHost();
    const table = (await p.cli("compare")).stdout.replace(/ +/g, " ");
    expect(table).toMatch(/^try-1\.3 scripted completed passed 1 \+1 -1 1 30 8 3 [\d.]+ s$/m);
    expect(table).toMatch(/^try-1\.8 scripted completed failed \(1\) /m);
    await p.ok.goto({ target: "try-1.3" });
    expect(p.files()).toEqual({ "app.js": source(3) });
  });

  test("keeps to its limit, and each way can be stopped or fail alone", async () => {
    const p = await withModel({ "app.js": source(0) });
    const variants = [
      { name: "running", prompt: "hang" },
      { name: "queued" },
      { name: "checking", instructions: "Be brief." },
      { name: "broken", model: "no-such-model" },
      { name: "fine", model: "other" },
    ];
    p.model.script({ text: "…", hold: gate().opened }, { calls: [command("touch slow")] }, "Done.", "Done.");
    const check = "if [ -e slow ]; then sleep 300; fi";
    const trying = p.ok.tryWays({ prompts: ["Work."], variants, limit: 1, check });
    await expect.poll(() => p.model.requests.length).toBe(1);
    expect(await states(p)).toEqual(["running", "queued", "queued", "queued", "queued"]);
    for (const thread of ["queued", "running"])
      expect(await p.ok.stopAttempt({ thread })).toEqual({ stopped: true });
    await expect.poll(async () => (await states(p))[2]).toBe("checking");
    await p.ok.stopAttempt({ thread: "checking" });

    expect((await trying).threads).toMatchObject([
      { attempt: { state: "cancelled" }, turns: [{ outcome: { status: "cancelled" } }] },
      { attempt: { state: "cancelled" }, turns: [] },
      { attempt: { state: "cancelled" }, instructions: "Be brief.", files: [{ path: "slow" }] },
      { attempt: { state: "failed", error: { code: "provider_failed" } } },
      { attempt: { state: "completed", passed: true }, model: "other" },
    ]);
    expect(await p.ok.stopAttempt({ thread: "fine" })).toEqual({ stopped: false });

    p.model.script("Done.");
    await p.ok.run({ prompt: "After all.", thread: "queued" });
    expect((await p.ok.attempts({})).map(({ name }) => name)).toEqual([
      "running",
      "checking",
      "broken",
      "fine",
    ]);
  });

  test("from the command line, it reports progress and prints the table", async () => {
    const p = await withModel({ "app.js": source(0) });
    p.model.otherwise("Nothing \u001b[31mto do.");
    const { code, stdout, stderr } = await p.cli(
      "try",
      "Fix it",
      "--model",
      "scripted",
      "--model",
      "other",
      "--check",
      "echo no; false",
    );
    expect([code, stderr]).toEqual([0, expect.stringContaining("try-1.2: running")]);
    expect(stdout).toContain(
      "try-1.2\n  Prompt: Fix it\n  Answer: Nothing \\u001b[31mto do.\n  End of `echo no; false`:\n    no",
    );
    await p.ok.undo();
    expect((await p.ok.threads()).map(({ name }) => name)).toEqual(["main"]);
  });
});

test("ways that cannot be tried make no thread", async () => {
  const p = await project({ "a.txt": "a" });
  const many = Array.from({ length: 9 }, (_, index) => `m${index}`);
  const cases = [
    [{ prompts: ["only one"] }, "invalid_argument"],
    [{ models: ["a", "b"] }, "invalid_argument"],
    [{ prompts: ["x"], variants: [{ name: "same" }, { name: "same" }] }, "invalid_argument"],
    [{ prompts: ["x"], variants: [{ name: "new" }, { name: "main" }] }, "invalid_argument"],
    [{ prompts: ["x", "y"], from: "nowhere" }, "not_found"],
    [{ prompts: many, models: many }, "limit_exceeded"],
  ] as const;
  for (const [params, code] of cases) expect((await failure(p.workspace.tryWays(params))).code).toBe(code);
  expect(await p.ok.threads({ all: true })).toHaveLength(1);
  expect((await failure(p.workspace.compare({ threads: ["main", "main"] }))).code).toBe("invalid_argument");
});

test("a comparison starts at the common fork point, and leaves out what git changed", async () => {
  const p = await project({ "a.txt": "a\n", "theirs.txt": "old\n" });
  p.git("init", "-q", "-b", "trunk");
  p.git("add", ".");
  p.git("commit", "-qm", "first");
  p.git("switch", "-qc", "upstream");
  p.write({ "theirs.txt": "new\n" });
  p.git("commit", "-qam", "theirs");
  p.git("switch", "-q", "trunk");
  const from = await p.change({ "shared.txt": "before the fork\n" });
  await p.ok.fork({ name: "side" });
  await p.change({ "side.txt": "1\n2\n" });
  await p.ok.goto({ target: "main" });
  const mine = await p.change({ "a.txt": "mine\n" });
  p.git("merge", "-q", "--ff-only", "upstream");
  await p.ok.capture();

  await p.ok.check({ command: "node -e \"fs.accessSync('side.txt')\"", threads: ["main", "side"] });
  expect(await p.ok.compare({ threads: ["main", "side"] })).toMatchObject({
    base: { id: from },
    threads: [
      {
        files: [{ path: "a.txt" }],
        lines: { added: 1, removed: 1 },
        spans: [{ path: "a.txt", from, to: mine }],
        check: { exitCode: 1 },
      },
      { files: [{ path: "side.txt" }], lines: { added: 2, removed: 0 }, check: { exitCode: 0 } },
    ],
  });
  await p.change({ "a.txt": "changed after the check\n" });
  expect((await p.ok.compare({ threads: ["main", "side"] })).threads[0].check).toBeUndefined();
});
