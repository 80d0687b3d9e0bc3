import { join } from "node:path";
import { expect, test } from "vitest";
import { hasHistory } from "../../server/client/locate.ts";
import { writeFiles } from "../support/disk.ts";
import { write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure, project, runCli } from "../support/project.ts";
import { cloned, text } from "./cloned.ts";

const files = { "a.txt": text(), "b.txt": text({ 5: "b" }), "tax.txt": text({ 5: "tax" }) };
const changedLines = (p) => p.git("diff", "--unified=0").match(/^[+-](?![+-]{2}).*/gm) ?? [];
const codes = ({ warnings = [] }) => warnings.map(({ code }) => code);

async function withCommitOnMain() {
  const p = cloned(await project(), files);
  await p.ok.capture();
  await p.ok.fork({ name: "idea" });
  await p.change({ "a.txt": text({ 1: "idea" }) });
  await p.ok.goto({ target: "main" });
  p.write({ "b.txt": text({ 5: "committed" }), "c.txt": "new\n" });
  p.commit();
  return p;
}

test("going to a fork from before one's own commit warns until it is carried, also after more work there", async () => {
  const p = await withCommitOnMain();
  expect(await failure(p.workspace.goto({ target: "idea", git: "ask" }))).toMatchObject({
    code: "git_moved",
    message: expect.stringMatching(/You have committed/),
  });
  expect(codes(await p.ok.goto({ target: "idea" }))).toEqual(["git_moved"]);
  expect(p.exists("c.txt")).toBe(false);
  await p.stopHost();
  expect(codes(await p.ok.status())).toEqual(["git_moved"]);
  await p.change({ "a.txt": text({ 1: "idea", 9: "more" }) });
  expect((await p.cli("status")).stdout).toMatch(/warning: .*would revert/);

  expect(codes(await p.ok.goto({ target: "idea", git: "carry" }))).toEqual([]);
  expect(p.git("status", "--short")).toBe(" M a.txt\n");
  expect(codes(await p.ok.goto({ target: "main", git: "ask" }))).toEqual([]);
});

test("the warning ends when the old files are committed", async () => {
  const p = await withCommitOnMain();
  await p.ok.goto({ target: "idea" });
  p.commit();
  expect(codes(await p.ok.status())).toEqual([]);
});

test("files that hold the commit's work raise no question", async () => {
  const p = cloned(await project(), files);
  await p.ok.capture();
  const done = await p.change({ "a.txt": text({ 1: "done" }) });
  await p.ok.fork({ name: "further" });
  await p.change({ "a.txt": text({ 1: "done better" }) });
  await p.ok.goto({ target: "main" });
  p.commit();
  for (const target of ["further", done]) expect(codes(await p.ok.goto({ target, git: "ask" }))).toEqual([]);
});

async function withInheritedTurn() {
  const p = cloned(await withModel(), files);
  p.model.script(write("tax.txt", text({ 1: "first", 5: "turn" })), write("money.txt", "money\n"), "Done.");
  await p.ok.run({ prompt: "Tax" });
  await p.ok.fork({ name: "idea" });
  await p.change({ "a.txt": text({ 1: "one line" }) });
  await p.ok.goto({ target: "main" });
  return p;
}

test.each(["captured", "not captured"])(
  "inherited work that was reworked (%s) and committed is not carried",
  async (how) => {
    const p = await withInheritedTurn();
    p.write({ "tax.txt": text({ 1: "first", 5: "again" }) });
    p.remove("money.txt");
    if (how === "captured") await p.ok.capture();
    p.commit();
    p.teammate({ "b.txt": text({ 5: "theirs" }) });
    p.pull();
    expect((await p.ok.goto({ target: "idea", git: "carry" })).conflicts).toEqual([]);
    expect([p.git("status", "--short"), changedLines(p)]).toEqual([" M a.txt\n", ["-line 1", "+one line"]]);
  },
);

test("inherited work that was left uncommitted, whole or in part, is carried", async () => {
  const p = await withInheritedTurn();
  const whole = p.read("tax.txt");
  p.write({ "tax.txt": text({ 1: "first", 5: "tax" }) });
  p.git("commit", "-am", "One hunk");
  p.write({ "tax.txt": whole });
  await p.ok.goto({ target: "idea", git: "carry" });
  expect([p.read("tax.txt"), p.read("money.txt")]).toEqual([whole, "money\n"]);
});

test("inherited work that the parent threw away is carried", async () => {
  const p = await withInheritedTurn();
  p.git("stash", "--include-untracked");
  p.write({ "b.txt": "other\n" });
  p.commit();
  await p.ok.goto({ target: "idea", git: "carry" });
  expect(p.git("status", "--short")).toBe(" M a.txt\n M tax.txt\n?? money.txt\n");
});

test("an export takes saved edits, and refuses conflict markers and no changes", async () => {
  const p = cloned(await project(), files);
  await p.ok.capture();
  expect((await failure(p.workspace.exportBranch({ thread: "main", branch: "empty" }))).message).toMatch(
    /no changes/,
  );
  p.write({ "a.txt": text({ 1: "saved" }) });
  expect(Buffer.from((await p.ok.exportPatch({ thread: "main" })).base64, "base64").toString()).toContain(
    "+saved",
  );
  await p.ok.fork({ name: "idea" });
  p.write({ "b.txt": text({ 5: "idea" }) });
  expect((await p.ok.exportBranch({ thread: "idea", branch: "both" })).files).toHaveLength(2);

  await p.ok.goto({ target: "main" });
  p.teammate({ "b.txt": text({ 5: "theirs" }) });
  p.pull();
  await p.ok.goto({ target: "idea", git: "carry" });
  for (const result of [
    p.workspace.exportBranch({ thread: "idea", branch: "marked" }),
    p.workspace.exportPatch({ thread: "idea" }),
  ])
    expect(await failure(result)).toMatchObject({
      code: "conflict",
      message: expect.stringContaining("b.txt"),
    });
  expect(p.git("branch", "--format=%(refname:short)")).toBe("both\nmain\n");
});

test("each turn's commit can have the subject that is proposed for it", async () => {
  const p = cloned(await withModel(), files);
  for (const [path, prompt] of [
    ["x", "add the parser. It must be fast"],
    ["y", "Test it"],
  ]) {
    p.model.script(write(path, "new"), "Done.");
    await p.ok.run({ prompt });
  }
  const { turns: subjects, branches } = await p.ok.previewExport({ thread: "main" });
  await p.ok.exportBranch({ thread: "main", branch: "turns", commits: "turns", subjects });
  expect([p.git("log", "--format=%s", "main..turns"), branches]).toEqual([
    "Test it\nAdd the parser\n",
    ["main"],
  ]);
});

test("shipping a second way replaces the first, and names the work that was done on it", async () => {
  const p = await project({ "a.txt": "start" });
  const { id: from } = await p.ok.capture();
  for (const name of ["A", "B"]) {
    await p.ok.fork({ from, name, parent: "main" });
    await p.change({ "a.txt": name });
  }
  await p.ok.ship({ thread: "A" });
  p.write({ "later.txt": "mine" });
  expect(await p.ok.previewShip({ thread: "B" })).toMatchObject({
    parent: { name: "A" },
    laterWork: { pending: [{ path: "later.txt" }] },
  });
  expect((await p.ok.ship({ thread: "B" })).abandoned).toEqual(["A"]);
  expect((await p.ok.threads()).map(({ name, status }) => [name, status])).toEqual([["B", "shipped"]]);
});

test("looking in a subfolder of a repository leaves no store, and a first capture there names the top", async () => {
  const p = await project();
  const top = join(p.base, "repository");
  writeFiles(top, { "sub/a.txt": "a" });
  p.git("init", top);
  const cli = (...words: string[]) => runCli(words, { cwd: join(top, "sub"), env: p.env });
  for (const verb of ["status", "threads"]) expect((await cli(verb)).stdout).toContain("main");
  expect(hasHistory(join(top, "sub"), p.env)).toBe(false);
  await p.open({}, join(top, "sub"));
  expect((await cli("capture")).stdout).toContain(`the top of its repository is ${top}.`);
});
