import { chmodSync, readFileSync, rmSync } from "node:fs";
import { png } from "../support/png.ts";
import { expect, test } from "vitest";
import { withAgents } from "../support/hosted.ts";
import { linuxTest, unixTest } from "../support/platform.ts";
import { isRunning } from "../support/process.ts";
import { failure } from "../support/project.ts";
import { story } from "./events.ts";

const claude = { agent: "claude" };
const pidIn = ({ text }) => Number(/Process (\d+)/.exec(text)[1]);

unixTest(
  "a turn shows its thinking, calls, diffs, plan and usage, and each step is the agent's",
  async () => {
    const p = await withAgents({ "a.txt": "old" });
    await p.ok.capture();
    p.write({ "mine.txt": "mine" });
    const result = await p.run(
      "think Hmm\nplan Do it\nwrite a.txt new\nrun echo hi > b.txt; echo done",
      claude,
    );
    expect(result).toMatchObject({
      status: "completed",
      usage: { input: 100, cached: 90, output: 5 },
      changes: [{ path: "a.txt" }, { path: "b.txt" }],
    });
    expect((await story(p)).filter((line) => /^(edits|step|turn)/.test(line))).toEqual([
      "edits: person",
      "step: Claude Code",
      "step: Claude Code",
      "turn: Claude Code",
    ]);
    await p.stopHost();
    const turn = await p.lastTurn();
    expect(turn.agent).toEqual({ type: "agent", name: "Claude Code", model: "small" });
    expect(turn.items.filter(({ kind }) => kind !== "capture")).toMatchObject([
      { kind: "answer", reasoning: "Hmm" },
      { action: "edit", subject: "a.txt", status: "ok", output: expect.stringMatching(/^-old$[^]*^\+new$/m) },
      { action: "execute", output: "done\n" },
      { action: "plan", output: "[~] Do it" },
      { kind: "answer", text: "I remember: ." },
    ]);
  },
);

test("a prompt carries files, the selection, images, new notes and news of changed files, each once", async () => {
  const p = await withAgents({ "a.ts": "function one() {}\n", "shot.PNG": png() });
  await p.run("Hello", claude);
  await p.ok.addNote({ path: "a.ts", line: 1, text: "Keep it." });
  p.write({ "b.txt": "by hand" });
  const selection = { path: "a.ts", startLine: 1, endLine: 1, text: "one()" };
  const { text } = await p.run("See @b.txt", {
    files: ["shot.PNG"],
    selection,
    images: [{ type: "image/gif", base64: Buffer.from("GIF89a\x01\0\x01\0\0\0\0;").toString("base64") }],
  });
  for (const part of [
    "by hand",
    "<selection",
    "Keep it.",
    'added: "b.txt"',
    "image/png iVBOR",
    "image/gif R0lG",
  ])
    expect(text).toContain(part);
  expect((await p.run("Again")).text).toBe("I remember: Hello | See @b.txt.");

  const second = (await p.ok.conversation()).turns[1];
  await p.ok.purge({ path: "shot.PNG", yes: true });
  await p.ok.storage({ repack: true });
  const again = await p.ok.regenerate({ turn: second.id });
  expect([again.text.includes("image/gif R0lG"), again.text.includes("iVBOR")]).toEqual([true, false]);
});

unixTest("its questions go to the person, whose edits meanwhile are their own", async () => {
  const answers = ["deny", "allow", "always"];
  const asked = [];
  const approve = (question) => {
    if (asked.push(question) === 1) p.write({ "mine.txt": "mine" });
    return answers[asked.length - 1];
  };
  const p = await withAgents({}, { respond: { approve } });
  await p.run("ask touch no\nask touch once\nask touch ever", claude);
  expect(asked[0]).toMatchObject({ subject: "touch no", always: "Its allow_always" });
  expect(Object.keys(p.files())).toEqual(["ever", "mine.txt", "once"]);
  const { items } = await p.lastTurn();
  expect(
    items.filter(({ kind }) => kind === "tool").map(({ status, output }) => `${status} ${output}`),
  ).toEqual(["refused It was not allowed.", "ok allow_once ", "ok allow_always "]);
  expect(items.find(({ kind }) => kind === "capture").author).toEqual({ type: "person" });
});

unixTest("with nobody to ask it is refused, unless the run approves", async () => {
  const p = await withAgents();
  await p.run("ask touch no", claude);
  await p.run("ask touch yes", { approve: true });
  expect(Object.keys(p.files())).toEqual(["yes"]);
});

test.each(["wait", "hang"])("Stop ends a turn that would %s, and keeps what it did", async (action) => {
  const p = await withAgents();
  const running = p.run(`write a.txt\n${action}`, claude);
  await expect.poll(() => p.exists("a.txt")).toBe(true);
  await p.ok.cancel();
  expect(await running).toMatchObject({ status: "cancelled", changes: [{ path: "a.txt" }] });
  expect((await p.run("Next")).text).toBe("I remember: write a.txt.");
});

test.each([
  ["crash", /exited with code 3\.\nout of cheese/],
  ["garbage", /no ACP message: "Segmentation fault"/],
  ["mute", /closed its output/],
  ["hang", /said nothing for 3 seconds/],
])("after a %s the cause is named, and the prompt and the edits are kept", async (action, cause) => {
  const p = await withAgents({}, { env: { FORKPOINT_AGENT_IDLE_SECONDS: "3" } });
  const prompt = `write a.txt\n${action}`;
  const error = await failure(p.workspace.run({ prompt, ...claude }));
  expect(error).toMatchObject({
    code: "agent_failed",
    message: expect.stringMatching(cause),
    hint: expect.any(String),
  });
  expect(await p.lastTurn()).toMatchObject({ prompt, changed: 1, outcome: { status: "failed" } });
});

test("Retry goes on after a crash, and after a sign-in", async () => {
  const p = await withAgents();
  p.write({ "../user/signed-out": "" });
  const error = await failure(p.workspace.run({ prompt: "First\ncrash", ...claude }));
  expect([error.code, error.hint]).toEqual(["agent_failed", expect.stringMatching(/`claude`.*sign in/)]);
  rmSync(p.path("../user/signed-out"));
  expect((await failure(p.workspace.retry())).message).toMatch(/exited/);
  expect((await p.ok.retry()).text).toMatch(/^I remember: First\.\s+<retry>/);
});

unixTest("a missing program says how to install it, and the thread is not bound to it", async () => {
  const p = await withAgents();
  await p.ok.capture();
  const bare = await p.open({ env: { PATH: "." } });
  p.write({ "codex-acp": "#!/bin/sh\ntouch ran" });
  chmodSync(p.path("codex-acp"), 0o755);
  const error = await failure(bare.run({ prompt: "Hello", agent: "codex" }));
  expect([error.code, error.hint]).toEqual([
    "agent_missing",
    expect.stringMatching(/npm install .*codex-acp@/),
  ]);
  expect((await failure(p.workspace.run({ prompt: "Hello", agent: "nope" }))).hint).toMatch(
    /opencode, other/,
  );
  expect(await p.ok.retry(claude)).toMatchObject({
    text: expect.stringMatching(/^I remember: \.(?![^]*retry)/),
  });
  expect((await failure(p.workspace.run({ prompt: "Hi", agent: "other" }))).code).toBe("config_pinned");
});

test.each(["stopHost", "killHost"])("an agent stays between turns, and does not outlive %s", async (end) => {
  const p = await withAgents();
  const pid = pidIn(await p.run("pid", claude));
  await p.ok.fork();
  expect(pidIn(await p.run("pid"))).toBe(pid);
  await p[end]();
  await expect.poll(() => isRunning(pid)).toBe(false);
});

test("a model and a mode stay with the thread and its forks, also after a restart", async () => {
  const p = await withAgents();
  expect(await p.ok.agentOptions(claude)).toMatchObject({
    options: [{ id: "model", value: "small" }, { id: "mode" }],
    commands: [{ name: "review" }],
  });
  await p.run("Hello", { ...claude, model: "large", options: { mode: "plan" } });
  await p.stopHost();
  await p.ok.fork();
  expect((await p.run("options")).text).toMatch(/^Using large in plan/);
  expect((await p.ok.agentOptions()).options.map(({ value }) => value)).toEqual(["large", "plan"]);
  expect((await failure(p.workspace.run({ prompt: "Hi", model: "huge" }))).hint).toBe("It has small, large.");
});

test("a fork or a rewind from before a mode was chosen has that mode, and an older fork keeps its own", async () => {
  const p = await withAgents();
  const modeOf = async () => (await p.run("options")).text.match(/ in (\w+)/)[1];
  await p.run("One", claude);
  await p.ok.fork({ name: "older" });
  await p.ok.goto({ target: "main" });
  await p.run("Two", { model: "large", options: { mode: "plan" } });
  await p.stopHost();
  await p.ok.fork({ from: "main@1" });
  expect((await p.ok.agentOptions()).options.map(({ value }) => value)).toEqual(["small", "plan"]);
  expect(await modeOf()).toBe("plan");
  await p.ok.rewind({ turn: "main@2" });
  expect(await modeOf()).toBe("plan");
  await p.ok.goto({ target: "older" });
  expect(await modeOf()).toBe("ask");
});

unixTest("what a tool read from or wrote to a left-out path is shown live, and never stored", async () => {
  const p = await withAgents({
    ".gitignore": ".env\n*.key\nsecrets/\n",
    ".env": "TOKEN=first-secret-0123\n",
    "../outside": "third-secret",
    "secrets/db": "TOKEN=fourth-secret",
  });
  const live = [];
  p.workspace.on("turn", (event) => live.push(event));
  await p.run(
    "read .env\nrun base64 .env\nrun grep -r TOKEN .\nread ../outside\nrun cat secrets/*\nrun cat .en?; rm .en?\nread .gitignore",
    claude,
  );
  expect(JSON.stringify(live)).toContain("first-secret");
  await p.run("write new.key");
  await p.stopHost();
  const stored = JSON.stringify((await p.ok.conversation()).turns.map(({ items }) => items));
  expect(stored).not.toMatch(/first-secret|third-secret|fourth-secret|VE9LRU49|\+new/);
  expect(stored).toContain("*.key");
  expect(readFileSync(p.path("new.key"), "utf8")).toBe("new");
});

test("it gets the MCP tools, and in a sandbox only those that read", async () => {
  const p = await withAgents();
  expect((await p.run("tools", claude)).text).toMatch(/^Tools:.* fork .*conversation/);
  const { id } = await p.ok.fork({ sandbox: "scratch" });
  const { text } = await p.run("tools", { thread: id });
  expect([/conversation/.test(text), / (fork|capture|addNote)\b/.test(text)]).toEqual([true, false]);
});

linuxTest("agents race in sandboxes that cannot reach the folder or their own settings", async ({ skip }) => {
  const p = await withAgents({ "a.txt": "a", "../user/.claude/settings.json": "{}" });
  skip((await p.ok.sandboxes()).confinement.name !== "bubblewrap");
  const prompt = `write ${p.path("a.txt")} b\nrun echo planted > ~/.claude/settings.json\nrun ls ${p.env.FORKPOINT_HOME}/stores`;
  const { threads } = await p.ok.tryWays({
    prompts: [prompt],
    agents: ["claude", "other"],
    check: "grep b a.txt",
  });
  expect(threads).toMatchObject(
    ["Claude Code", "other"].map((agent) => ({ agent, files: [{ path: "a.txt" }], check: { exitCode: 0 } })),
  );
  expect([p.read("a.txt"), p.read("../user/.claude/settings.json")]).toEqual(["a", "{}"]);
  const calls = (await p.lastTurn(threads[0].thread.id)).items.filter(({ kind }) => kind === "tool");
  expect(calls.map(({ status }) => status)).toEqual(["ok", "failed", "failed"]);
  expect((await failure(p.workspace.fork({ from: threads[0].thread.id, mode: "stub" }))).code).toBe(
    "egress_policy_unsupported",
  );
});

test("without confinement a race asks first, and its forks are briefed", async () => {
  const p = await withAgents({}, { env: { FORKPOINT_BWRAP: "/nowhere" } });
  await p.run("Hello", claude);
  const params = { prompts: ["write a.txt", "write b.txt"], approve: true };
  expect((await failure(p.workspace.tryWays(params))).code).toBe("confirmation_required");
  const { threads } = await p.ok.tryWays({ ...params, yes: true });
  expect(threads[1]).toMatchObject({
    files: [{ path: "b.txt" }],
    turns: [{ answer: expect.stringContaining("User: Hello") }],
  });
  expect(p.files()).toEqual({});
});
