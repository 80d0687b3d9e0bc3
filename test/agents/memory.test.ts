import { chmodSync, readdirSync, rmSync } from "node:fs";
import { delimiter } from "node:path";
import { expect, test } from "vitest";
import { firstToDrop } from "../../server/acp/cut.ts";
import { withAgents } from "../support/hosted.ts";
import { unixTest } from "../support/platform.ts";
import { failure, runCli } from "../support/project.ts";
import { formats, hook, playing } from "./events.ts";

async function twoTurns(agent = "claude") {
  const p = await withAgents({ "start.txt": "start" });
  const one = await p.run("One\nwrite one.txt", { agent });
  const two = await p.run("Two\nwrite two.txt");
  return { ...p, one, two, sessions: () => readdirSync(p.path("../user/.claude/projects")) };
}

const briefedOnOne = {
  memory: "briefing",
  text: expect.stringMatching(/^I remember: \.[^]*User: One[^]*one\.txt \(added\)(?![^]*Two)/),
};

test("a fork gets the session cut at its turn, at its first use, and the parent's goes on untouched", async () => {
  const p = await twoTurns();
  await p.stopHost();
  await p.ok.fork({ from: p.one.capture });
  expect(p.sessions()).toHaveLength(1);
  expect(await p.run("Three")).toMatchObject({ memory: "session", text: "I remember: One." });
  expect(await p.run("Four")).not.toHaveProperty("memory");
  expect((await p.ok.regenerate()).text).toBe("I remember: One | Three.");
  await p.ok.goto({ target: "main" });
  expect((await p.run("Five")).text).toBe("I remember: One | Two.");
  expect((await p.ok.edit({ turn: p.two.turn, prompt: "Other" })).text).toBe("I remember: One.");
  await p.ok.rewind({ turn: p.one.turn });
  expect(await p.run("Anew")).toMatchObject({ memory: "session", text: "I remember: ." });
  expect((await failure(p.workspace.run({ prompt: "Hi", agent: "forkpoint" }))).code).toBe("config_pinned");
});

test.each([
  ["another agent takes over", (p) => p.ok.fork({ from: p.one.capture, agent: "other" }), /not its own/],
  [
    "the fork is from a step",
    async (p) => p.ok.fork({ from: (await p.ok.forkPoints()).find(({ kind }) => kind === "step").id }),
    /middle of a turn/,
  ],
  [
    "the session is gone",
    async (p) => {
      await p.stopHost();
      rmSync(p.path("../user/.claude"), { recursive: true });
      await p.ok.fork({ from: p.one.capture });
    },
    /could not be cut .*ENOENT/,
  ],
  [
    "something was purged",
    async (p) => {
      await p.ok.purge({ path: "start.txt", yes: true });
      await p.ok.fork({ from: p.one.capture });
    },
    /purged/,
  ],
])("a fork is briefed, and says so, when %s", async (_, fork, reason) => {
  const p = await twoTurns();
  await fork(p);
  expect(await p.run("Three")).toMatchObject(briefedOnOne);
  expect((await p.lastTurn()).items).toContainEqual(
    expect.objectContaining({ topic: "memory", text: expect.stringMatching(reason) }),
  );
  await p.run("Four");
  expect(await p.ok.regenerate()).toMatchObject({ memory: "session", text: "I remember: Three." });
});

test.each([
  ["tip", "session"],
  ["none", "briefing"],
])(
  "an agent whose way to fork is %s is briefed at an earlier turn, and gets a %s at the last",
  async (agent, memory) => {
    const p = await twoTurns(agent);
    await p.ok.fork({ from: p.one.capture });
    expect(await p.run("Three")).toMatchObject(briefedOnOne);
    await p.ok.fork({ from: "main" });
    expect((await p.run("Three")).memory).toBe(memory);
  },
);

unixTest("resume opens a fork's own session in a terminal, whose turns land on that fork", async () => {
  const p = await twoTurns();
  await p.ok.fork({ from: p.one.capture, name: "again" });
  await p.ok.goto({ target: "main" });
  const { command, memory, notice } = await p.ok.resume({ thread: "again" });
  expect([command.slice(0, 2), memory, p.exists("two.txt")]).toEqual([
    ["claude", "--resume"],
    "session",
    false,
  ]);
  expect(notice).toMatch(/not recorded.*forkpoint connect claude/);
  expect((await p.ok.resume()).command).toEqual(command);
  expect(JSON.parse(p.read(`../user/.claude/projects/${command[2]}`))).toEqual(["One\nwrite one.txt"]);

  p.write({ "../bin/claude": '#!/bin/sh\necho "started $*"; exit 7' });
  chmodSync(p.path("../bin/claude"), 0o755);
  const env = { ...p.env, PATH: p.path("../bin") + delimiter + p.env.PATH };
  expect(await runCli(["resume"], { cwd: p.root, env })).toMatchObject({
    code: 7,
    stdout: expect.stringContaining(`started --resume ${command[2]}`),
  });

  await playing(p, "claude", command[2]).turn("Three", { "three.txt": "3" });
  const { name, turns } = await p.ok.conversation();
  expect([name, turns.length]).toEqual(["again", 2]);
});

test("a session that went on with a fork by hand is marked, and its parent resumes from its own cut", async () => {
  const p = await twoTurns();
  const [session] = p.sessions();
  await p.ok.fork({ from: p.one.capture, name: "again" });
  await playing(p, "claude", session).turn("By hand", {});
  p.write({
    [`../user/.claude/projects/${session}`]: JSON.stringify([
      "One\nwrite one.txt",
      "Two\nwrite two.txt",
      "By hand",
    ]),
  });
  expect((await p.lastTurn("again")).items[0]).toMatchObject({
    topic: "memory",
    text: expect.stringMatching(/remembers turns/),
  });
  expect((await p.run("On the fork")).memory).toBe("briefing");
  await p.ok.goto({ target: "main" });
  expect((await p.run("Three")).text).toBe("I remember: One | Two.");
});

test("a thread from a terminal goes on in the chat when its agent is named", async () => {
  const p = await withAgents({ "../user/.claude/projects/one": '["One"]' });
  await p.ok.capture();
  await playing(p, "claude").turn("One", { "a.txt": "a" });
  expect((await failure(p.workspace.run({ prompt: "Two" }))).code).toBe("provider_failed");
  expect(await p.run("Two", { agent: "claude" })).toMatchObject({
    thread: "claude-1",
    text: "I remember: One.",
  });
});

test("a fresh session takes up the fork that the folder is on, briefed", async () => {
  const p = await twoTurns();
  await p.ok.fork({ from: p.one.capture, name: "again" });
  const fresh = playing(p, "claude", "fresh");
  expect((await fresh.prompt("Three")).hookSpecificOutput.additionalContext).toMatch(/User: One(?![^]*Two)/);
  await fresh.end();
  expect((await p.ok.status()).thread).toBe("again");
  await playing(p, "claude", "next").turn("Something else", {});
  expect((await p.ok.status()).thread).toBe("claude-1");
});

test("the hooks of a hosted agent record nothing", async () => {
  const p = await twoTurns();
  const hosted = { ...p, env: { ...p.env, FORKPOINT_HOSTED: p.root } };
  await hook(hosted, "claude", formats.claude({ cwd: p.root, conversation: "c", turn: "t" }).prompt("Two"));
  expect(await p.ok.threads()).toHaveLength(1);
});

test.each([
  ["a b c", "a b c", 1, 1],
  ["a b c", "a b c", 3, undefined],
  ["go go go", "go go go", 2, 2],
  ["go goon", "go goon", 1, 1],
  ["a go go", "summary go go", 2, 2],
  ["a b", "a<notes> <task-notification> b", 1, 2],
  ["a", "a unrecorded", 1, 1],
  ["a lost c", "a c", 1, 1],
  ["/command b", "expanded b", 1, 1],
  ["a b c", "summary c", 1, "fails"],
  ["a <system-reminder> c", "a <system-reminder> c", 1, 1],
  ["a go go", "a go", 2, "fails"],
  ["a go go", "a go go go", 2, "fails"],
  ["a b", "a", 1, "fails"],
  ["a  c", "a c", 1, "fails"],
])(
  "with the prompts %j and the messages %j, a copy of %i turns drops from %s",
  (prompts, messages, turns, expected) => {
    const cut = () =>
      firstToDrop(
        messages.split(" ").map((text, before) => ({ text, before })),
        { session: "", prompts: prompts.split(" "), turns },
      )?.before;
    if (expected === "fails") expect(cut).toThrow(/not found/);
    else expect(cut()).toBe(expected);
  },
);

test("a briefing whose prompt never reached the agent is sent again", async () => {
  const p = await twoTurns();
  await p.ok.fork({ from: p.one.capture, agent: "other" });
  p.write({ "../user/out-of-credit": "" });
  expect((await failure(p.workspace.run({ prompt: "Three" }))).message).toMatch(/Out of credit/);
  rmSync(p.path("../user/out-of-credit"));
  expect(await p.ok.retry()).toMatchObject(briefedOnOne);
});
