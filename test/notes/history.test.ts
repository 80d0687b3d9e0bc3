import fs from "node:fs";
import { expect, test } from "vitest";
import { Sources } from "../../server/notes/sources.ts";
import { symbolChanges } from "../../server/notes/symbol-changes.ts";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { project } from "../support/project.ts";
import { helper, verify } from "./code.ts";

const strict = (name?: string) => verify(name).replace("difference === 0", "Object.is(difference, 0)");

test("a symbol's history lists the captures that changed it, on any thread", async () => {
  const p = await withModel({ "a.ts": helper });
  await p.ok.capture();
  await p.change({ "a.ts": helper + verify() }, "write it");
  await p.change({ "a.ts": `// Tokens.\n${helper}${verify()}` }, "a comment elsewhere");
  await p.ok.fork({ name: "idea" });
  p.model.script(write("b.ts", verify("matches")), "Done.");
  await p.ok.run({ prompt: "Copy it", approve: true });
  await p.change({ "a.ts": helper }, "delete the original");
  await p.ok.goto({ target: "main" });
  await p.change({ "a.ts": helper + strict() }, "be strict");

  const { subject, changes } = await p.ok.symbolHistory({
    path: "a.ts",
    line: 7,
    unsaved: `\n${helper}${strict()}`,
    patch: true,
  });
  expect(subject).toMatchObject({ symbol: "verify", line: 5 });
  expect(
    changes.map(({ capture, thread, change, after }) => [capture.label, thread, change, after.path]),
  ).toEqual([
    ["be strict", "main", "edited", "a.ts"],
    ["delete the original", "idea", "renamed", "b.ts"],
    ["write it", "main", "added", "a.ts"],
  ]);
  expect(changes[0].patch).toMatch(
    /^@@ -7,5 \+6,5 @@\n[^]*-  return difference === 0;\n\+  return Object.is/,
  );

  await p.ok.goto({ target: "idea" });
  const fromFork = await p.ok.symbolHistory({ path: "b.ts", line: 1 });
  expect(fromFork.changes.map(({ change, prompt }) => [change, prompt])).toEqual([
    ["edited", undefined],
    ["renamed", "Copy it"],
    ["added", undefined],
  ]);
});

test("a file's history goes through its renames, and to its end on another thread", async () => {
  const p = await project({ "a.txt": verify() });
  await p.ok.capture();
  await p.ok.fork({ name: "idea" });
  p.remove("a.txt");
  await p.ok.capture();
  await p.ok.goto({ target: "main" });
  fs.renameSync(p.path("a.txt"), p.path("b.txt"));
  await p.ok.capture();
  await p.change({ "b.txt": strict() });
  const { changes } = await p.ok.fileHistory({ path: "b.txt" });
  expect(changes.map(({ thread, change }) => `${thread} ${change}`)).toEqual([
    "main edited",
    "main moved",
    "idea removed",
    "main added",
  ]);
});

test("why names the turn that wrote a line, through indenting, a move and a restore", async () => {
  const p = await withModel({ "a.ts": helper });
  p.model.script(write("b.ts", verify()), "Done.");
  await p.ok.run({ prompt: "Compare tokens safely", approve: true });
  p.remove("b.ts");
  const moved = await p.change({ "c.ts": `// Mine.\n${verify().replaceAll("  ", "\t")}` }, "tidy");
  await p.change({ "c.ts": "" });
  await p.ok.restore({ from: moved });

  expect((await p.ok.why({ path: "c.ts", line: 3 })).written).toMatchObject({
    prompt: "Compare tokens safely",
    capture: { author: { type: "agent" } },
    path: "b.ts",
    line: 2,
  });
  expect((await p.ok.why({ path: "c.ts", line: 1 })).written.capture).toMatchObject({
    label: "tidy",
    author: { type: "person" },
  });
  expect(await p.ok.why({ path: "c.ts", line: 1, unsaved: "typing" })).toEqual({
    text: "typing",
    written: null,
  });
});

test("why follows a line whose function moved to another file under a new name", async () => {
  const p = await project({ "a.ts": helper, "b.ts": "export const b = 1;\n" });
  await p.ok.capture();
  await p.change({ "a.ts": helper + verify() }, "write");
  await p.change({ "a.ts": helper, "b.ts": `export const b = 1;\n${verify("matches")}` }, "move");
  const writer = async (line) => (await p.ok.why({ path: "b.ts", line })).written;
  expect(await writer(3)).toMatchObject({ capture: { label: "write" }, path: "a.ts" });
  expect(await writer(2)).toMatchObject({ capture: { label: "move" } });
  expect((await p.cli("why", "b.ts:1")).stdout).toContain("Already there");
});

test("a line that git brought is nobody's work", async () => {
  const p = await project({ "a.ts": helper });
  const commit = (message: string) => p.git("add", ".") + p.git("commit", "-qm", message);
  p.git("init", "-qb", "main");
  commit("one");
  p.git("switch", "-qc", "theirs");
  p.write({ "b.ts": verify() });
  commit("two");
  p.git("switch", "-q", "main");
  await p.ok.capture();
  p.git("merge", "-q", "theirs");
  await p.ok.capture();
  const { written } = await p.ok.why({ path: "b.ts", line: 2 });
  expect(written.capture.author).toEqual({ type: "git" });
  expect(written.prompt).toBeUndefined();
});

test("the symbols that changed between two trees", async () => {
  const sources = new Sources(async () => undefined);
  const blob = (text: string) => sources.hold(Buffer.from(text));
  const cart = (body: string) => `class Cart {\n  add(item) { ${body} }\n  clear() { this.items = []; }\n}\n`;
  const changes = await symbolChanges(sources, [
    {
      path: "a.ts",
      before: blob(`${verify()}${helper}${cart("push(item);")}type Old = 1 | 2;\n`),
      after: blob(verify("matches") + cart("push(item, 1);")),
    },
    { path: "b.ts", after: blob(`${helper}class Till {\n  open() {}\n}\n`) },
    { path: "readme.md", after: blob("# Shop") },
  ]);
  expect(changes.map(({ status, path, symbol }) => `${status} ${path} ${symbol.name}`)).toEqual([
    "renamed a.ts matches",
    "modified a.ts add",
    "deleted a.ts Old",
    "moved b.ts slug",
    "added b.ts Till",
    "added readme.md Shop",
  ]);
});

test("a file's history follows a move amid over a thousand new files", async () => {
  const p = await project({ "src/a.ts": helper });
  await p.ok.capture();
  p.remove("src/a.ts");
  const many = Array.from({ length: 1001 }, (_, index) => [`vendor/${index}.txt`, ""]);
  await p.change({ ...Object.fromEntries(many), "lib/a.ts": `${helper}// moved\n` });
  const { changes } = await p.ok.fileHistory({ path: "lib/a.ts" });
  expect(changes.map(({ change }) => change)).toEqual(["moved", "added"]);
});
