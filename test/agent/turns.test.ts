import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { applyTurnEvent } from "../../server/protocol/turn-view.ts";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure } from "../support/project.ts";
import { never } from "./support.ts";

/** The latest turn, as a client builds it from the events. */
function followTurns(workspace) {
  let view;
  workspace.on(
    "turn",
    (event) => (view = event.type === "started" ? event.view : applyTurnEvent(view, event)),
  );
  return () => view;
}

test("a turn streams, edits, and ends with a capture; the person's edits stay their own", async () => {
  const p = await withModel({ "a.txt": "one\n", "mine.txt": "1" });
  await p.ok.capture();
  const liveView = followTurns(p.workspace);
  p.write({ "mine.txt": "2" });
  p.model.script(
    { ...write("a.txt", "two\n"), text: "Writing.", usage: { input: 100, cached: 0, output: 5 } },
    () => (p.write({ "mine.txt": "3" }), write("b.txt", "new\n")),
    { text: "Both are written.", usage: null },
  );
  const result = await p.ok.run({ prompt: "Change things" });

  expect(result).toMatchObject({ status: "completed", text: "Both are written.", thread: "main" });
  expect(p.files()).toEqual({ "a.txt": "two\n", "b.txt": "new\n", "mine.txt": "3" });
  const timeline = await p.ok.timeline();
  expect(
    timeline.filter(({ forkPoint }) => forkPoint).map(({ kind, author }) => `${kind} ${author.type}`),
  ).toEqual(["manual person", "edits person", "step agent", "edits person", "step agent", "turn agent"]);
  expect(timeline.at(-1)).toMatchObject({ id: result.capture, label: "Change things" });
  expect(p.last().results[0]).toMatch(/<files_changed>[^]*modified: "mine.txt"/);

  const { turns, agent } = await p.ok.conversation();
  expect(agent).toMatchObject({ model: "scripted", pinned: true });
  expect(turns[0]).toMatchObject({ capture: result.capture, changed: 3, usage: result.usage });
  expect(liveView()).toMatchObject({
    items: turns[0].items,
    usage: result.usage,
    outcome: { status: "completed" },
  });

  p.model.script({ text: "Nothing.", usage: null });
  expect((await p.ok.run({ prompt: "Again" })).usage).toEqual({ input: null, cached: null, output: null });
  expect(p.last().raw.match(/modified: /g)).toHaveLength(1);
});

test("a running turn is seen by a late client, keeps the folder, and leaves its text when stopped", async () => {
  const p = await withModel({ "a.txt": "one" });
  const start = await p.ok.capture();
  p.model.script({ text: "Half an answer", hold: never }, "Fine.");
  const running = p.ok.run({ prompt: "Think" });
  const late = await p.open();
  await expect
    .poll(async () => (await late.conversation()).value.turns[0]?.live?.text)
    .toBe("Half an answer");
  expect((await failure(late.goto({ target: start.id }))).code).toBe("thread_busy");
  expect((await failure(late.run({ prompt: "Me too" }))).code).toBe("thread_busy");
  await p.change({ "a.txt": "two" });

  expect(await late.cancel()).toEqual({ ok: true, value: { cancelled: true } });
  expect(await running).toMatchObject({ status: "cancelled", text: "Half an answer" });
  expect(await p.ok.retry()).toMatchObject({ status: "completed", text: "Fine." });
  expect((await failure(p.workspace.retry())).code).toBe("invalid_argument");

  await p.ok.goto({ target: start.id });
  expect((await failure(p.workspace.run({ prompt: "Here" }))).code).toBe("fork_required");
});

const threeCalls = {
  calls: [
    call("run_command", {
      command: "echo first >> log; sed -i.bak s/one/two/ a.txt; mv b.txt c.txt; rm a.txt.bak",
    }),
    call("run_command", { command: "echo second >> log; sleep 600" }),
    call("run_command", { command: "echo third >> log" }),
  ],
};

async function amidThreeCalls() {
  const p = await withModel({ "a.txt": "one", "b.txt": "b", log: "" });
  const start = await p.ok.capture();
  p.model.script(threeCalls);
  p.model.otherwise("Fine.");
  const running = p.workspace.run({ prompt: "Three", approve: true });
  await expect.poll(() => p.read("log")).toBe("first\nsecond\n");
  return { ...p, start, running };
}

unixTest("a cancel among three calls gives each one result, and what they did is captured", async () => {
  const p = await amidThreeCalls();
  await p.ok.cancel();
  expect((await p.running).value.status).toBe("cancelled");
  await p.ok.run({ prompt: "Go on" });
  expect(p.last().results).toEqual([
    "[Exit code 0]",
    expect.stringMatching(/Cancelled/),
    expect.stringMatching(/Not run/),
  ]);

  await p.ok.goto({ target: p.start.id });
  expect(p.files()).toEqual({ "a.txt": "one", "b.txt": "b", log: "" });
  await p.ok.undo();
  expect(p.files()).toEqual({ "a.txt": "two", "c.txt": "b", log: "first\nsecond\n" });
});

unixTest(
  "a fork and a killed host among three calls leave each one result, and none runs twice",
  async () => {
    const p = await amidThreeCalls();
    await p.ok.fork({ name: "side", sandbox: "scratch" });
    await p.killHost();
    expect((await p.running).ok).toBe(false);

    const unknown = expect.stringMatching(/no result/);
    await p.ok.run({ prompt: "Go on", thread: "side" });
    expect(p.last().results).toEqual(["[Exit code 0]", unknown, unknown]);
    const [interrupted] = (await p.ok.conversation()).turns;
    expect(interrupted.outcome.status).toBe("interrupted");
    await p.ok.retry({ approve: true });
    expect(p.last().results).toEqual(["[Exit code 0]", unknown, unknown]);
    expect(p.read("log")).toBe("first\nsecond\n");
  },
);

test("the first turn in a folder can be gone back from, since its writes wait for the first capture", async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, at) => [`many/${at}.txt`, `${at}`]));
  const p = await withModel(files);
  await p.results([call("write_file", { path: "many/299.txt", content: "changed" })]);
  await p.ok.rewind();
  expect(p.files()).toEqual(files);
});

unixTest("the key reaches no command, answer, log or stored object", async () => {
  const p = await withModel();
  const { key } = p.model;
  const client = await p.open({ env: { ALIAS: `Bearer ${key}`, ELECTRON_RUN_AS_NODE: "1", MINE: "kept" } });
  p.model.script(
    { calls: [call("run_command", { command: "env" })] },
    { status: 400, error: { message: `Bad ${key}` } },
  );
  const error = await failure(client.run({ prompt: `My key is ${key}`, approve: true }));
  expect(error.message).toContain("Bad [key hidden]");
  expect(p.last().results[0]).toContain("MINE=kept");
  expect(p.last().results[0]).not.toMatch(/OPENAI_API_KEY|ALIAS|ELECTRON_RUN_AS_NODE/);
  expect(p.last().raw).not.toContain(key);

  const { store } = await p.ok.status();
  await p.stopHost();
  const paths = fs.readdirSync(store, { recursive: true }).map((path) => join(store, path));
  const repository = join(
    paths.find((path) => path.endsWith("HEAD")),
    "..",
  );
  const objects = spawnSync("git", [
    "--git-dir",
    repository,
    "cat-file",
    "--batch-all-objects",
    "--batch",
  ]).stdout;
  expect(objects.includes("My key is [key hidden]")).toBe(true);
  const stored = [
    objects,
    ...paths.filter((path) => fs.statSync(path).isFile()).map((path) => fs.readFileSync(path)),
  ];
  expect(stored.filter((bytes) => bytes.includes(key))).toEqual([]);
});

test("the model is sent AGENTS.md, its updates, mentions and the selection, each once", async () => {
  const files = {
    "AGENTS.md": "Use tabs.",
    "a b.txt": "spaced",
    "c.txt": "picked",
    ".gitignore": ".env",
    ".env": "secret",
  };
  const p = await withModel(files);
  p.model.otherwise("Fine.");
  const selection = { path: "c.txt", startLine: 3, endLine: 4, text: "selected" };
  await p.ok.run({ prompt: 'See @"a b.txt", @.env and @nobody.', files: ["c.txt"], selection });
  const first = p.last();
  expect(first.messages[1].content).toContain("Use tabs.");
  expect(first.prompt).toMatch(/^See[^]*picked[^]*spaced[^]*lines="3-4">\nselected/);
  expect(first.raw).not.toContain("secret\\n");

  p.write({ "AGENTS.md": "Use spaces.", "c.txt": "changed" });
  await p.ok.run({ prompt: "Second" });
  await p.ok.run({ prompt: "Third" });
  expect(p.last().messages.slice(0, first.messages.length)).toEqual(first.messages);
  expect(p.last().raw.match(/Use spaces/g)).toHaveLength(1);
  p.write({ "lib/AGENTS.md": "No classes here.", "lib/deep/a.ts": "code" });
  expect((await p.results([call("read_file", { path: "lib/deep/a.ts" })]))[0]).toMatch(
    /^code[^]*No classes here/,
  );
  expect((await failure(p.workspace.run({ prompt: "x", files: ["missing"] }))).code).toBe("invalid_argument");
  expect((await p.ok.conversation()).turns).toHaveLength(4);
});

test("the command line streams a turn, shows control characters as text, and prints the conversation", async () => {
  const p = await withModel();
  const usage = { input: 1200, cached: 1000, output: 3 };
  p.model.script(
    { calls: [...write("a.txt", "x").calls, call("run_command", { command: "ls" })], usage },
    { text: "Done\x1b[2J.", usage },
  );
  const { stdout, stderr, code } = await p.cli("run", "Write it");
  expect([code, stdout.replace(/as \w{8}/, "as ID")]).toEqual([
    0,
    "Done\\u001b[2J.\nChanged 1 file:\n  A a.txt\nCaptured as ID on main.\nTokens: 2,400 input, 2,000 cached, 6 output.\n",
  ]);
  expect(stderr).toMatch(/> write_file a.txt\n> run_command ls\n {2}Refused/);
  expect((await p.cli("chat")).stdout).toMatch(
    /Write it\n {2}> write_file a.txt\n {2}> run_command ls \(refused\)[^]*pinned to scripted/,
  );
});

test("a step that is captured while a call waits for approval stands before it, live as in the log", async () => {
  const p = await withModel({}, { respond: { approve: () => "allow" } });
  const liveView = followTurns(p.workspace);
  const calls = [
    call("write_file", { path: "b.txt", content: "b" }),
    call("run_command", { command: "echo" }),
  ];
  p.model.script({ calls }, "Done.");
  await p.ok.run({ prompt: "Write and run" });
  const kinds = ({ items }) => items.map(({ kind }) => kind);
  expect(kinds(liveView())).toEqual(["answer", "tool", "capture", "tool", "answer"]);
  expect(kinds((await p.ok.conversation()).turns[0])).toEqual(kinds(liveView()));
});

test("files that a new rule ignores are neither counted nor reported as deleted", async () => {
  const p = await withModel({ "a.txt": "a", "venv/one": "1", "venv/two": "2" });
  p.model.otherwise("Done.");
  const { capture: first } = await p.ok.run({ prompt: "One" });
  await p.ok.fork({ name: "side" });
  p.write({ ".gitignore": "venv/\n" });
  expect(await p.ok.capture()).toMatchObject({ changed: 1 });
  await p.ok.run({ prompt: "Two" });
  expect(p.last().raw).toContain(".gitignore");
  expect(p.last().raw).not.toContain("venv/one");
  expect(await p.ok.compare({ threads: ["side", "main"] })).toMatchObject({
    base: { id: first },
    threads: [{ files: [{ path: ".gitignore" }], lines: { added: 1, removed: 0 } }, { files: [] }],
  });
});
