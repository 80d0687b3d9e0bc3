import { expect, test } from "vitest";
import { hook, playing } from "../agents/events.ts";
import { call, command, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure } from "../support/project.ts";
import { everythingIn, storeOf } from "../support/store.ts";

/** Neither end of the key is anywhere in the store. */
async function expectNoKey(p, key = p.model.key) {
  const stored = everythingIn((await storeOf(p)).directory);
  expect([key.slice(0, 9), key.slice(-9)].filter((part) => stored.includes(part))).toEqual([]);
}

unixTest("a key that lies across the cut of a long text is hidden, whichever tool cuts it", async () => {
  const p = await withModel({ ".gitignore": "left-out/\n" });
  const across = (cut: number, after: number) => "x".repeat(cut - 11) + p.model.key + "x".repeat(after);
  p.write({
    "left-out/head": across(15_000, 90_000),
    "left-out/tail": across(90_000, 15_000 - 11),
    "left-out/margin": across(15_000 + 4096, 90_000),
    "left-out/line": across(40_000, 100),
  });
  const commands = ["head", "tail", "margin"].map((name) => command(`cat left-out/${name}`));
  const results = await p.results([...commands, call("read_file", { path: "left-out/line" })], {
    approve: true,
  });
  expect(results.map((result) => /truncated/i.test(result))).toEqual([true, true, true, true]);
  p.model.script({ status: 400, error: { message: across(400, 1000) } });
  await failure(p.workspace.run({ prompt: across(10_000, 10) }));
  await expectNoKey(p);
});

test("a key is hidden in notes, names, labels, reasons, checks and knowledge", async () => {
  const p = await withModel({ "a.txt": "one", "../doc.md": "" });
  const { key } = p.model;
  p.write({ "../doc.md": `Use ${key}.` });
  await p.ok.capture({ label: `with ${key}` });
  await p.ok.addNote({ path: "a.txt", text: `needs ${key}` });
  await p.ok.addKnowledge({ path: p.path("../doc.md") });
  const { thread } = await p.ok.fork({ name: key });
  expect(thread).toMatch(/^\[key hidden\] \w+$/);
  await p.ok.check({ command: `echo ${key}`, threads: [thread] });
  await p.ok.goto({ target: "main" });
  await p.ok.drop({ thread, reason: `leaked ${key}` });
  expect(await p.ok.notes()).toMatchObject([{ text: "needs [key hidden]" }]);
  await expectNoKey(p);
});

test("a hook's events lose the keys of the host's clients, and the agent's own", async () => {
  const p = await withModel({ "a.txt": "one" });
  await p.ok.capture();
  const own = "sk-ant-made-up-9876543210";
  const agent = { ...p, env: { ...p.env, OPENAI_API_KEY: "", ANTHROPIC_API_KEY: own } };
  const claude = playing(agent, "claude");
  await claude.prompt(`Use ${p.model.key} or ${own}`);
  await hook(agent, "claude", {
    ...claude.events().tool(""),
    tool_input: { command: "x".repeat(189) + p.model.key },
  });
  await claude.end(`Used ${own}`);
  expect((await p.ok.conversation()).turns).toMatchObject([{ prompt: "Use [key hidden] or [key hidden]" }]);
  await expectNoKey(p);
  await expectNoKey(p, own);
});

unixTest.for([
  ["a file tool", [call("edit_file", { path: ".gitignore", old: ".env", new: "other" })]],
  ["a command", [command("rm .gitignore")]],
] as const)("an agent that changes the ignore rules by %s lifts no protection", async ([, calls]) => {
  const p = await withModel(
    { ".gitignore": ".env\n", ".env": "PASSWORD=made-up-password" },
    {
      respond: { approve: ({ subject }) => (subject === ".env" ? "deny" : "allow") },
    },
  );
  const read = call("read_file", { path: ".env" });
  expect((await p.results([...calls, read])).at(-1)).toContain("denied");
  expect(await p.results([read])).toEqual([expect.stringContaining("denied")]);
  expect((await p.ok.status()).protected).toEqual([".env"]);
  expect(everythingIn((await storeOf(p)).directory)).not.toContain("made-up-password");
});

unixTest("a rule does not cover a word that the shell would make into an option", async () => {
  const p = await withModel({ ".gitignore": ".env\n", ".env": "kept" });
  p.git("init", "-q");
  await p.ok.addApprovalRule({ kind: "command", pattern: "git diff *" });
  const results = await p.results([...write("--output=.env", "").calls, command("git diff --out*")]);
  expect([results[1], p.read(".env")]).toEqual([expect.stringContaining("approval"), "kept"]);
});
