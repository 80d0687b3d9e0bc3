import { expect, test } from "vitest";
import { batchScript } from "../../server/operations/agents/launcher.ts";
import { failure, project } from "../support/project.ts";
import { hook, playing } from "./events.ts";

async function started(files = {}) {
  const p = await project({ "a.txt": "a", ...files });
  return {
    ...p,
    first: (await p.ok.capture()).id,
    turns: async (target?: string) => (await p.ok.conversation({ target })).turns,
  };
}

test.each(["claude", "codex"] as const)("a subagent of %s works within its parent's turn", async (agent) => {
  const p = await started();
  const parent = playing(p, agent);
  await parent.prompt("Delegate");
  const own = { agent_id: "sub", turn_id: "its own" };
  await hook(p, agent, { ...parent.events().prompt("Do the part"), ...own });
  p.write({ "b.txt": "b" });
  await hook(p, agent, { ...parent.events().tool("b.txt"), ...own });
  await hook(p, agent, { ...parent.events().end("Part done")[0], ...own });
  await parent.end("All done");
  expect(await p.turns()).toMatchObject([
    {
      prompt: "Delegate",
      changed: 1,
      items: [{}, {}, { text: "All done" }],
      outcome: { status: "completed" },
    },
  ]);
  await p.ok.goto({ target: p.first });
});

test.each([[[]], [[{ type: "subagent", status: "running" }]]])(
  "work in the background goes on in the same turn, with the tasks %j",
  async (tasks) => {
    const p = await started();
    const claude = playing(p, "claude");
    await claude.prompt("Delegate");
    await hook(p, "claude", { ...claude.events().end("It is running")[0], background_tasks: tasks });
    expect((await p.ok.status()).running).toHaveLength(tasks.length);
    p.write({ "b.txt": "b" });
    await hook(p, "claude", { ...claude.events().tool("b.txt"), agent_id: "sub" });
    await claude.prompt("<task-notification>done</task-notification>");
    await claude.end("It has finished");
    const turns = await p.turns();
    expect(turns).toMatchObject([{ prompt: "Delegate", changed: 1, outcome: { status: "completed" } }]);
    expect([turns[0].items.at(-1).text, (await p.ok.status()).running]).toEqual(["It has finished", []]);
  },
);

test("Esc in Claude Code, which only its transcript shows, frees the folder", async () => {
  const p = await started();
  const claude = playing(p, "claude");
  const said = (text) => ({
    type: "user",
    timestamp: new Date().toISOString(),
    message: { content: [{ type: "text", text }] },
  });
  await hook(p, "claude", {
    ...claude.events().prompt("Work"),
    transcript_path: claude.transcript([said("Work")]),
  });
  expect((await failure(p.workspace.goto({ target: p.first }))).code).toBe("thread_busy");
  claude.transcript([said("Work"), said("[Request interrupted by user]"), { type: "bookkeeping" }]);
  await p.ok.goto({ target: p.first });
  expect((await p.turns("claude-1"))[0].outcome.status).toBe("cancelled");
});

test("the hooks of an earlier version are pointed out, and connecting again adds the missing events", async () => {
  const p = await started();
  const { after } = await p.ok.connectAgent({ agent: "claude", yes: true });
  const { PostToolUseFailure, StopFailure, ...hooks } = JSON.parse(after).hooks;
  expect([PostToolUseFailure, StopFailure]).toEqual([hooks.Stop, hooks.Stop]);
  p.write({ "../user/.claude/settings.json": JSON.stringify({ hooks }) });
  await playing(p, "claude").turn("Hello", {});
  expect((await p.ok.agents())[0]).toMatchObject({ connected: true, outdated: true });
  expect((await p.ok.status()).warnings).toMatchObject([{ code: "hooks_outdated" }]);
  await p.ok.connectAgent({ agent: "claude", yes: true });
  expect((await p.ok.status()).warnings).toEqual([]);
});

test("connecting in a folder without a history says how to start one, and how to add the MCP server", async () => {
  const p = await project();
  const { stdout } = await p.cli("connect", "codex", "--yes");
  expect(stdout).toMatch(
    /no history yet[^]*forkpoint capture[^]*codex mcp add forkpoint -- \S+forkpoint-mcp/,
  );
});

test("a session in a worktree inside the folder is recorded in that worktree's store", async () => {
  const p = await started();
  p.git("init");
  p.git("add", ".");
  p.git("commit", "-m", "Begin");
  p.git("worktree", "add", "inner");
  const inner = await p.open({}, p.path("inner"));
  const claude = playing({ ...p, root: p.path("inner") }, "claude");
  await claude.prompt("Work");
  await claude.write("inner/b.txt", "b");
  await claude.end();
  expect((await inner.conversation()).value.turns).toMatchObject([{ prompt: "Work", changed: 1 }]);
  expect((await p.ok.threads()).map(({ owner }) => owner)).toEqual([undefined, "inner"]);
});

test("two sessions at once each get the file that their events name, and are marked", async () => {
  const p = await started();
  const [one, two] = [playing(p, "claude", "one"), playing(p, "codex", "two")];
  await one.prompt("First");
  await two.prompt("Second");
  p.write({ "one.txt": "1", "two.txt": "2" });
  await hook(p, "claude", one.events().tool("one.txt"));
  await hook(p, "codex", two.events().tool("two.txt"));
  await one.end();
  await two.end();
  for (const [thread, path] of [
    ["claude-1", "one.txt"],
    ["codex-1", "two.txt"],
  ]) {
    const [turn] = await p.turns(thread);
    expect([turn.changed, (await p.ok.show({ target: turn.capture })).files]).toEqual([
      1,
      [{ path, status: "added" }],
    ]);
    expect((await p.cli("chat", thread)).stdout).toContain("mixed");
  }
  await p.ok.revert({ turn: (await p.turns("claude-1"))[0].id });
  expect(p.files()).toEqual({ "a.txt": "a", "two.txt": "2" });
});

test("a turn whose change is in the folder can be reverted from another session's thread", async () => {
  const p = await started();
  const [one, two] = [playing(p, "claude", "one"), playing(p, "claude", "two")];
  await one.turn("First", { "one.txt": "1" });
  const second = await two.turn("Second", { "two.txt": "2" });
  await one.turn("Third", { "three.txt": "3" });
  await p.ok.revert({ turn: second });
  expect(Object.keys(p.files())).toEqual(["a.txt", "one.txt", "three.txt"]);
});

test("shipping a session's thread brings its files, and can drop the session that began beside it", async () => {
  const p = await started();
  await playing(p, "claude", "one").turn("First", { "one.txt": "1" });
  await p.ok.goto({ target: p.first });
  await playing(p, "claude", "two").turn("Second", { "two.txt": "2" });
  expect((await p.ok.ship({ thread: "claude-1", dropSiblings: true })).abandoned).toEqual(["claude-2"]);
  expect(Object.keys(p.files())).toEqual(["a.txt", "one.txt"]);
});

test("a constraint goes with the prompt, before any edit, and once", async () => {
  const p = await started();
  await p.ok.addNote({ path: "a.txt", kind: "constraint", text: "Never rename this." });
  await p.ok.addNote({ path: "a.txt", kind: "todo", text: "Tidy up." });
  const claude = playing(p, "claude");
  expect(JSON.stringify(await claude.prompt("Work"))).toMatch(/^(?!.*Tidy).*Never rename/);
  expect(JSON.stringify(await claude.write("a.txt", "b"))).toMatch(/^(?!.*Never).*Tidy up/);
});

test("on Windows, nothing in the launcher reads the event before the hook does", () => {
  expect(batchScript("C:\\home", "C:\\entry.cjs", "hook")).toContain("chcp 65001 <nul >nul\r\n");
});

test("a late report on background work takes neither the person's edits nor the folder", async () => {
  const p = await started();
  const claude = playing(p, "claude");
  await claude.turn("Work", { "b.txt": "b" });
  p.write({ "mine.txt": "mine" });
  await claude.prompt("<task-notification>done</task-notification>");
  await claude.end("It has finished");
  await p.ok.revert({ turn: (await p.turns())[0].id });
  expect(Object.keys(p.files())).toEqual(["a.txt", "mine.txt"]);
  await p.ok.goto({ target: "main" });
  await claude.prompt("<task-notification>again</task-notification>");
  expect(await p.ok.status()).toMatchObject({ thread: "main", running: [] });
});
