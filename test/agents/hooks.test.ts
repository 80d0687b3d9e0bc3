import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gate } from "../support/gate.ts";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project, runCli } from "../support/project.ts";
import { everythingIn, storeOf } from "../support/store.ts";
import { hook, playing, story } from "./events.ts";

async function started(options = {}) {
  const p = await project({ "a.txt": "start" }, options);
  return { ...p, first: (await p.ok.capture()).id };
}

const outcomes = async (p, target?: string) =>
  (await p.ok.conversation({ target })).turns.map(({ outcome }) => outcome);

test.each([
  ["claude", "Claude Code", "claude"],
  ["codex", "Codex", "codex"],
  ["gemini", "Gemini CLI", "gemini"],
  ["copilot", "Copilot", "claude"],
  ["cursor", "Cursor", "claude"],
] as const)(
  "a turn of %s is captured once, although every event comes twice",
  async (name, title, second) => {
    const p = await started();
    const agent = playing(p, name, "one", [name, second]);
    p.write({ "mine.txt": "by hand" });
    await agent.prompt("Change a");
    await agent.write("a.txt", "theirs");
    p.write({ "b.txt": "by a command" });
    const capture = await agent.end("Changed it.");

    expect((await p.ok.status()).thread).toBe(`${name}-1`);
    expect(await story(p, "main")).toEqual(["edits: person"]);
    expect(await story(p)).toEqual([
      "prompt: person",
      ...["tool", "step", "answer", "turn"].map((kind) => `${kind}: ${title}`),
    ]);
    expect((await p.ok.conversation()).turns).toMatchObject([
      {
        prompt: "Change a",
        capture,
        items: [
          { kind: "tool", subject: "a.txt" },
          { kind: "capture" },
          { kind: "answer", text: "Changed it." },
        ],
      },
    ]);
    expect((await p.ok.show()).capture.label).toBe("Change a");
    await p.ok.revert({ turn: capture });
    expect(p.files()).toEqual({ "a.txt": "start", "mine.txt": "by hand" });
    expect(everythingIn((await storeOf(p)).directory)).not.toContain("private");
  },
);

test("each conversation has a thread, and goes on there with the files that the folder has", async () => {
  const p = await started();
  const [one, two] = [playing(p, "claude", "one"), playing(p, "claude", "two")];
  await one.turn("First", { "a.txt": "one" });
  await two.turn("Other", { "b.txt": "two" });
  expect((await one.prompt("Second")).hookSpecificOutput).toEqual({
    hookEventName: "UserPromptSubmit",
    additionalContext: expect.stringContaining('added: "b.txt"'),
  });
  await one.write("c.txt", "three");
  await one.end();
  expect((await p.ok.show()).files).toEqual([{ path: "c.txt", status: "added" }]);
  expect((await p.ok.conversation({ target: "claude-1" })).turns.map(({ prompt }) => prompt)).toEqual([
    "First",
    "Second",
  ]);
  expect((await p.ok.conversation({ target: "claude-2" })).turns.map(({ prompt }) => prompt)).toEqual([
    "Other",
  ]);
  expect(await one.prompt("Third")).toBeUndefined();
});

test("a fork goes on with our agent or with the other one, which is told that its files went back", async () => {
  const p = await withModel({ "a.txt": "start" });
  await p.ok.capture();
  const claude = playing(p, "claude");
  const first = await claude.turn("First", { "a.txt": "one" });
  const second = await claude.turn("Second", { "a.txt": "two" });

  expect((await p.ok.fork({ from: first })).notice).toContain(
    "Claude Code's own conversation is not rewound",
  );
  p.model.script(write("b.txt", "ours"), "Done.");
  await p.ok.run({ prompt: "Third" });
  const sent = JSON.stringify(p.last());
  expect(sent).toMatch(/"First".*"Answer to First".*"Third"/);
  expect(sent).not.toContain("Second");

  await p.ok.fork({ from: first, name: "again" });
  const { additionalContext } = (await claude.prompt("Another way")).hookSpecificOutput;
  expect(additionalContext).toMatch(/not rewound[^]*modified: "a.txt"/);
  await claude.end();
  expect((await p.ok.status()).thread).toBe("again");
  expect((await p.ok.show({ target: "claude-1" })).capture.id).toBe(second);
});

test("an agent that does not listen at a prompt is told after its first tool, with each note once", async () => {
  const p = await started();
  const copilot = playing(p, "copilot");
  await copilot.turn("First", { "a.txt": "one" });
  await p.ok.goto({ target: p.first });
  await p.ok.addNote({ path: "a.txt", text: "Keep it short." });
  await copilot.prompt("Second");
  expect((await copilot.write("a.txt", "two")).additionalContext).toMatch(/not rewound[^]*Keep it short\./);
  expect(await copilot.write("a.txt", "three")).toBeUndefined();
});

test("notes are handed over for files that a patch or a command names", async () => {
  const p = await project({ "a.txt": "a", "src/b.txt": "b" });
  for (const path of ["a.txt", "src/b.txt"]) await p.ok.addNote({ path, text: `About ${path}` });
  const codex = playing(p, "codex");
  await codex.prompt("Look");
  const told = async (tool_name: string, command: string) => {
    const reply = await hook(p, "codex", {
      ...codex.events().tool(tool_name),
      tool_name,
      tool_input: { command },
    });
    return reply.hookSpecificOutput.additionalContext.match(/About \S+/g);
  };
  expect(await told("apply_patch", "*** Begin Patch\n*** Update File: a.txt\n+x\n")).toEqual(["About a.txt"]);
  expect(await told("Bash", "sed -n 1,20p './src/b.txt' | cat - a.txt")).toEqual(["About src/b.txt"]);
});

test("an open turn holds the folder, through a dead host, until a prompt or a cancel closes it", async () => {
  const p = await started();
  const codex = playing(p, "codex");
  await codex.prompt("Interrupted");
  const [lateEnd] = codex.events().end("Late.");
  await codex.write("a.txt", "half");
  await p.killHost();
  expect(await failure(p.workspace.goto({ target: p.first }))).toMatchObject({
    code: "thread_busy",
    hint: expect.stringContaining("forkpoint cancel"),
  });

  p.write({ "mine.txt": "by hand" });
  expect((await codex.prompt("Next")).hookSpecificOutput.additionalContext).toContain("mine.txt");
  await hook(p, "codex", lateEnd);
  expect((await p.ok.status()).running).toHaveLength(1);
  expect(await story(p)).toContain("edits: person");
  await p.ok.cancel();
  expect(await outcomes(p)).toEqual([{ status: "interrupted" }, { status: "cancelled" }]);
  await p.ok.goto({ target: p.first });

  await codex.write("b.txt", "it was still at work");
  await codex.end();
  expect((await p.ok.show()).files).toEqual([{ path: "b.txt", status: "added" }]);
});

test("the last words of a closed turn leave the folder where it has gone", async () => {
  const p = await started();
  const codex = playing(p, "codex");
  await codex.prompt("Add teal");
  await codex.write("a.txt", "teal");
  await p.ok.cancel();
  await p.ok.goto({ target: "main" });
  await codex.end("Added teal.");
  expect(await p.ok.status()).toMatchObject({ thread: "main", running: [] });
  expect(await p.captured("codex-1", "a.txt")).toBe("teal");
});

test("a turn that falls silent is closed, and so is one whose agent exits", async () => {
  const p = await started({ env: { FORKPOINT_AGENT_IDLE_SECONDS: "0.2" } });
  await playing(p, "gemini").prompt("Silent");
  await expect.poll(() => outcomes(p)).toEqual([{ status: "interrupted" }]);

  const q = await started();
  await playing(q, "claude").prompt("Quit");
  await hook(q, "claude", { session_id: "one", cwd: q.root, hook_event_name: "SessionEnd", reason: "other" });
  expect(await outcomes(q)).toEqual([{ status: "interrupted" }]);
});

test("turns at the same time are mixed, and each keeps its own steps", async () => {
  const p = await withModel({ "a.txt": "start" });
  await p.ok.capture();
  const held = gate();
  p.model.script({ ...write("ours.txt", "ours"), hold: held.opened }, "Done.");
  const run = p.ok.run({ prompt: "Ours" });
  await expect.poll(() => p.model.requests.length).toBe(1);
  const [claude, codex] = [playing(p, "claude"), playing(p, "codex")];
  await claude.prompt("One");
  await codex.prompt("Two");
  await claude.write("claude.txt", "claude");
  held.open();
  await run;
  await codex.write("codex.txt", "codex");
  await claude.end();
  const last = await codex.end();

  for (const thread of ["main", "claude-1", "codex-1"]) {
    expect(await outcomes(p, thread), thread).toEqual([{ status: "completed", mixed: true }]);
  }
  await p.ok.revert({ turn: last });
  expect(Object.keys(p.files())).toEqual(["a.txt", "claude.txt", "ours.txt"]);
});

test("of several agents at work, a change that none reported goes to the one that reported last", async () => {
  const p = await withModel({ "a.txt": "start" });
  await p.ok.capture();
  const held = gate();
  p.model.script({ text: "Done.", hold: held.opened });
  const run = p.ok.run({ prompt: "Ours" });
  await expect.poll(() => p.model.requests.length).toBe(1);
  const [claude, codex] = [playing(p, "claude"), playing(p, "codex")];
  await claude.prompt("One");
  await codex.prompt("Two");
  await claude.write("claude.txt", "claude");
  p.write({ "late.txt": "late" });
  held.open();
  await run;
  expect((await p.ok.why({ path: "late.txt", line: 1 })).written?.capture.author).toMatchObject({
    name: "Claude Code",
  });
});

test("an older Claude Code, without turn ids, has its answer read from its transcript", async () => {
  const p = await started();
  const common = { session_id: "old", cwd: p.root };
  const said = (type, content) => ({ type, message: { model: "old-model", content } });
  const entries = [
    said("user", "Again"),
    said("assistant", [{ type: "text", text: "From the transcript." }]),
  ];
  const transcript_path = playing(p, "claude").transcript(entries);
  for (const content of ["one", "two"]) {
    await hook(
      p,
      "claude",
      `\ufeff${JSON.stringify({ ...common, hook_event_name: "UserPromptSubmit", prompt: "Again" })}\r\n`,
    );
    p.write({ "a.txt": content });
    await hook(p, "claude", { ...common, hook_event_name: "Stop", transcript_path });
  }
  const turn = {
    prompt: "Again",
    changed: 1,
    agent: { model: "old-model" },
    items: [{ text: "From the transcript." }],
  };
  expect((await p.ok.conversation()).turns).toMatchObject([turn, turn]);
});

test("without a store a hook does nothing, and with one it finds it from a subfolder", async () => {
  const p = await project({ "sub/a.txt": "a" });
  const event = {
    session_id: "one",
    cwd: p.path("sub"),
    hook_event_name: "UserPromptSubmit",
    prompt: "Hello",
  };
  await hook(p, "claude", event);
  await hook(p, "claude", "not JSON");
  expect(fs.existsSync(join(p.base, "home"))).toBe(false);
  await p.ok.status();
  await hook(p, "claude", event);
  expect((await p.ok.status()).thread).toBe("claude-1");
});

test("a failure never reaches the agent, and shows in status until a whole turn works", async () => {
  const p = await started();
  const fails = async (agent: string, input: string) => {
    const { code, stdout } = await runCli(["-C", p.root, "hook", agent], { cwd: p.base, env: p.env, input });
    expect({ code, stdout }).toEqual({ code: 0, stdout: "" });
    const { warnings } = await p.ok.status();
    expect(warnings.map((warning) => warning.code)).toEqual(["hook_failed"]);
    return warnings[0].message;
  };
  expect(await fails("claude", '{"session_id": ')).toContain(
    "A hook of Claude Code failed. The event is not a JSON",
  );
  expect(await fails("codex", '{"hook_event_name": "Stop"}')).toContain("names no conversation");
  expect(await fails("other", "{}")).toContain('"other" is not an agent');
  await playing(p, "claude").turn("Works", {});
  expect((await p.ok.status()).warnings).toEqual([]);
});

unixTest("a paused host does not hold the agent", async () => {
  const p = await started();
  const { pid } = (await p.ok.status()).host;
  const input = JSON.stringify(playing(p, "claude").events().prompt("Hello"));
  process.kill(pid, "SIGSTOP");
  const { code } = await runCli(["hook", "claude"], { env: p.env, input }).finally(() =>
    process.kill(pid, "SIGCONT"),
  );
  expect(code).toBe(0);
  expect((await p.ok.status()).warnings[0].message).toContain("let the agent go on");
});

test("a fork that keeps all of another agent's turns is not said to have gone back", async () => {
  const p = await withModel({ "a.txt": "start" });
  await p.ok.capture();
  const last = await playing(p, "claude").turn("First", { "a.txt": "one" });
  await p.change({ "mine.txt": "afterwards" });
  expect((await p.ok.fork({ from: last })).notice).toBeUndefined();
});
