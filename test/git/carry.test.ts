import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { failure, project } from "../support/project.ts";
import { cloned, text } from "./cloned.ts";

const files = { "a.txt": text(), "b.txt": text({ 5: "b" }), "old.txt": text({ 5: "old" }) };

/** A fork with `changes` is left behind, and the folder is back on a clean `main`. */
async function withOldFork(changes: Record<string, string>, ...cloneOptions: string[]) {
  const p = cloned(await project(), files, ...cloneOptions);
  await p.ok.capture();
  await p.ok.fork({ name: "idea" });
  const tip = await p.change(changes);
  const forked = p.files();
  await p.ok.goto({ target: "main" });
  return { ...p, tip, forked };
}

const changedLines = (p) => p.git("diff", "--unified=0").match(/^[+-](?![+-]{2}).*/gm);

test.each([
  ["as committed", [], "\n"],
  ["under autocrlf", ["-c", "core.autocrlf=true"], "\r\n"],
  ["under autocrlf, saved with LF", ["-c", "core.autocrlf=true"], "\n"],
])(
  "after a carry, git diff shows the fork's own changes and nothing else, %s",
  async (_, options, ending) => {
    const changes = {
      "a.txt": text({ 1: "idea" }, ending),
      "old.txt": text({ 1: "moves", 5: "old" }, ending),
    };
    const p = await withOldFork({ ...changes, "new.txt": "new" }, ...options);
    p.teammate({ "a.txt": text({ 10: "theirs" }), "b.txt": null, "c.txt": "c\n" });
    p.teammate({ "old.txt": null, "lib/renamed.txt": files["old.txt"] });
    p.pull();
    p.write({ "c.txt": "an edit on main" });
    const [folder, repository] = [p.files(), p.gitFiles()];

    expect((await failure(p.workspace.goto({ target: "idea" }))).code).toBe("git_moved");
    expect((await failure(p.workspace.fork({ from: "idea" }))).code).toBe("git_moved");
    expect(p.files()).toEqual(folder);

    expect(await p.ok.goto({ target: "idea", git: "carry" })).toMatchObject({
      thread: "idea",
      conflicts: [],
    });
    expect(p.gitFiles()).toEqual(repository);
    expect(changedLines(p)).toEqual(["-line 1", "+idea", "-line 1", "+moves"]);
    expect(p.git("status", "--short")).toBe(" M a.txt\n M lib/renamed.txt\n?? new.txt\n");
    expect((await p.ok.status()).warnings).toEqual([]);
    expect((await p.ok.capture()).created).toBe(false);

    await p.ok.undo();
    expect(p.files()).toEqual(folder);
    expect((await p.ok.goto({ target: "idea" })).visiting).toBe(false);
  },
);

test("a conflict is reported and marked, and both sides are kept", async () => {
  const p = await withOldFork({ "a.txt": text({ 3: "idea" }), "b.txt": "edited" });
  p.teammate({ "a.txt": text({ 3: "theirs" }), "b.txt": null });
  p.pull();
  const { stdout } = await p.cli("goto", "idea", "--git", "carry");
  expect(stdout).toContain("resolve them before you commit:\n  a.txt\n  b.txt\n");
  expect(p.read("a.txt")).toMatch(/line 2\n<{7} idea\nidea\n={7}\ntheirs\n>{7} main at \w{7}\nline 4/);
  expect(p.read("b.txt")).toBe("edited");
  await p.ok.goto({ target: p.tip, git: "exact" });
  expect(p.files()).toEqual(p.forked);
});

test("undoing a carry takes its conflicts off the thread", async () => {
  const p = await withOldFork({ "a.txt": text({ 3: "idea" }) });
  p.teammate({ "a.txt": text({ 3: "theirs" }) });
  p.pull();
  await p.ok.goto({ target: "idea", git: "carry" });
  await p.ok.undo();
  expect(p.read("a.txt")).toBe(text({ 3: "theirs" }));
  expect((await p.ok.diff({ from: p.tip, to: "idea" })).files).toEqual([]);
  expect((await failure(p.workspace.redo())).code).toBe("git_moved");
  expect((await p.ok.redo({ git: "carry" })).conflicts).toEqual(["a.txt"]);
});

test.each([
  ["conflicts", 3],
  ["is clean", 9],
])("undoing a carry that was made in place and %s brings back the exact files", async (_, line) => {
  const p = await withOldFork({ "a.txt": text({ 3: "idea" }) });
  p.teammate({ "a.txt": text({ [line]: "theirs" }) });
  p.pull();
  await p.ok.goto({ target: "idea", git: "exact" });
  await p.ok.goto({ target: "idea", git: "carry" });
  const carried = p.files();
  expect(await p.ok.undo()).toMatchObject({ thread: "idea", visiting: false });
  expect(p.files()).toEqual(p.forked);
  expect((await p.ok.status()).warnings).toMatchObject([{ code: "git_moved" }]);
  await p.ok.redo({ git: "carry" });
  expect(p.files()).toEqual(carried);
});

test("chat only keeps today's files, and a fork can carry", async () => {
  const p = await withOldFork({ "a.txt": "idea" });
  p.teammate({ "b.txt": "theirs" });
  p.pull();
  const today = p.files();
  await p.ok.fork({ from: p.tip, chatOnly: true });
  expect(p.files()).toEqual(today);
  await p.ok.fork({ from: p.tip, git: "carry" });
  expect(p.files()).toEqual({ ...today, "a.txt": "idea" });
  expect((await p.ok.show({ target: "idea" })).capture.id).toBe(p.tip);
});

test.each([
  ["HEAD matches again", (p) => p.git("reset", "HEAD~1")],
  ["git puts HEAD's files back", (p) => p.git("checkout", "--", ".")],
  ["the thread is carried", (p) => p.ok.goto({ target: "idea", git: "carry" })],
  ["the goto is undone", (p) => p.ok.undo()],
])("after exact, status warns until %s", async (_, wayOut) => {
  const p = await withOldFork({ "a.txt": "idea" });
  p.teammate({ "b.txt": "theirs" });
  p.pull();
  const warnings = async () => (await p.ok.status()).warnings.map(({ code }) => code);
  await p.ok.goto({ target: "idea", git: "exact" });
  expect(p.files()).toEqual(p.forked);
  await p.change({ "more.txt": "more" });
  expect(await warnings()).toEqual(["git_moved"]);
  await wayOut(p);
  await p.ok.capture();
  expect(await warnings()).toEqual([]);
});

test("a carry brings the thread's own commits only where HEAD lacks them", async () => {
  const p = cloned(await project(), files);
  await p.ok.capture();
  p.write({ "a.txt": text({ 1: "committed" }) });
  p.commit();
  const tip = await p.change({ "a.txt": text({ 1: "committed, then edited" }) });
  p.git("checkout", "--", ".");
  p.teammate({ "b.txt": "theirs" });
  p.pull();
  await p.ok.fork({ from: tip, git: "carry" });
  expect(changedLines(p)).toEqual(["-committed", "+committed, then edited"]);

  p.git("reset", "--hard", "origin/main");
  await p.ok.fork({ from: tip, git: "carry" });
  expect(changedLines(p)).toEqual(["-line 1", "+committed, then edited"]);
});

test("in the middle of a merge, a rebase or a bisect only exact writes", async () => {
  const p = cloned(await project(), files);
  const first = (await p.ok.capture()).id;
  p.write({ "a.txt": "mine" });
  p.commit();
  p.teammate({ "a.txt": "theirs" });
  p.git("fetch");
  for (const [command, start, stop] of [
    ["merge", "origin/main", "--abort"],
    ["rebase", "origin/main", "--abort"],
    ["bisect", "start", "reset"],
  ]) {
    if (command === "bisect") p.git(command, start);
    else expect(() => p.git(command, start)).toThrow();
    const folder = p.files();
    for (const git of [undefined, "carry"]) {
      const error = await failure(p.workspace.goto({ target: first, git }));
      expect(error).toMatchObject({
        code: "git_busy",
        hint: expect.stringContaining(`git ${command} ${stop}`),
      });
    }
    expect(p.files()).toEqual(folder);
    await p.ok.goto({ target: first, git: "exact" });
    expect(p.files()).toEqual(files);
    await p.ok.undo({ git: "exact" });
    p.git("update-index", "-q", "--unmerged", "--refresh");
    p.git(command, stop);
  }
  expect(await p.ok.status()).toMatchObject({ thread: "main", warnings: [] });
});

test("a submodule that git moved keeps its files, and is exported as it was committed", async () => {
  const p = cloned(await project(), files);
  const submodule = (...args: string[]) => p.git("-c", "protocol.file.allow=always", "submodule", ...args);
  submodule("add", "../origin", "module");
  p.commit();
  p.git("switch", "-c", "newer");
  p.teammate({ "b.txt": "theirs" });
  submodule("update", "--remote");
  p.commit();
  p.git("switch", "main");
  submodule("update");
  const tip = await p.change({ "a.txt": "mine" });
  expect((await p.ok.exportBranch({ thread: tip, branch: "mine" })).files).toEqual([
    { path: "a.txt", status: "modified" },
  ]);

  p.git("merge", "newer");
  submodule("update");
  await p.ok.fork({ from: tip, git: "carry" });
  expect(p.read("module/b.txt")).toBe("theirs");
  expect(p.git("status", "--short")).toBe(" M a.txt\n");
});

test("a carry leaves a sparse checkout sparse, and sees through a filter", async () => {
  const rot13 = "tr a-z n-za-m";
  const filter = ["-c", `filter.rot.clean=${rot13}`, "-c", `filter.rot.smudge=${rot13}`];
  const committed = { ".gitattributes": "*.rot filter=rot\n", "a.rot": "bar\n", "far/b.txt": "b" };
  const p = cloned(await project(), committed, "--sparse", ...filter);
  const tip = await p.change({ "mine.txt": "mine" });
  p.teammate({ "a.rot": "gjb\n", "far/b.txt": "theirs", "far/c.txt": "theirs" });
  p.pull();
  p.write({ "a.rot": "edited" });
  expect((await p.ok.fork({ from: tip, git: "carry" })).conflicts).toEqual([]);
  expect(p.read("a.rot")).toBe("two\n");
  expect(p.git("status", "--short")).toBe("?? mine.txt\n");
  expect(p.exists("far")).toBe(false);
});

test("where git writes a link as a plain file, as on Windows, a carry does too", async () => {
  const p = await withOldFork({ "new.txt": "new" }, "-c", "core.symlinks=false");
  fs.symlinkSync("a.txt", join(p.base, "origin/link"));
  p.teammate({});
  p.pull();
  p.write({ link: "edited on main" });
  await p.ok.goto({ target: "idea", git: "carry" });
  expect(p.files().link).toBe("a.txt");
});
