import { expect, test } from "vitest";
import { failure, project, runCli } from "../support/project.ts";

test.for(["app.db-wal", "app.db-journal", "app.db.wal"])(
  "a database is left alone while %s is left out",
  async (journal) => {
    const p = await project({ ".gitignore": `${journal}\n`, "app.db": "ten rows", "a.txt": "one" });
    const target = await p.change({});
    p.write({ "app.db": "twenty rows", [journal]: "five more", "a.txt": "two" });
    expect((await p.ok.goto({ target })).kept).toEqual([{ path: "app.db", reason: "journal" }]);
    expect(p.files()).toMatchObject({ "app.db": "twenty rows", [journal]: "five more", "a.txt": "one" });
  },
);

test("a database is not put back from a capture that left its journal out", async () => {
  const p = await project({ ".gitignore": "*-wal\n", "app.db": "half", "app.db-wal": "the rest" });
  const target = await p.change({});
  p.remove("app.db-wal");
  p.write({ "app.db": "whole" });
  expect((await p.ok.goto({ target })).kept).toEqual([{ path: "app.db", reason: "journal" }]);
  expect(p.read("app.db")).toBe("whole");
});

test("a database and a journal that are both captured go back together", async () => {
  const p = await project({ "app.db": "ten rows" });
  const target = await p.change({});
  p.write({ "app.db": "twenty rows", "app.db-wal": "five more" });
  await p.ok.goto({ target });
  expect(p.files()).toEqual({ "app.db": "ten rows" });
  await p.ok.undo();
  expect(p.files()).toEqual({ "app.db": "twenty rows", "app.db-wal": "five more" });
});

test("a worktree and a clone that came after the target keep their files", async () => {
  const p = await project({ "a.txt": "one" });
  p.git("init", "-q");
  p.git("add", ".");
  p.git("commit", "-qm", "Begin");
  const target = await p.change({});
  p.git("worktree", "add", "-q", ".claude/worktrees/x");
  p.git("clone", "-q", ".", "vendor/copy");
  const theirs = { ".claude/worktrees/x/a.txt": "work", "vendor/copy/a.txt": "more work" };
  p.write({ ...theirs, "a.txt": "two" });
  expect((await p.ok.goto({ target })).kept).toEqual([{ path: "vendor/copy", reason: "checkout" }]);
  expect(p.files()).toEqual({ ...theirs, "a.txt": "one" });
});

test("a restore takes a database's journal along, and a revert refuses to part them", async () => {
  const p = await project({ "app.db": "empty" });
  const from = await p.change({});
  const turn = await p.change({ "app.db": "300 rows" });
  p.write({ "app.db-wal": "an update of row 300" });
  expect((await failure(p.workspace.revert({ turn }))).code).toBe("conflict");
  await p.ok.restore({ from, paths: ["app.db"] });
  expect(p.files()).toEqual({ "app.db": "empty" });
});

test("a folder that became a repository after the target keeps its files", async () => {
  const p = await project({ "lib/README": "soon" });
  const target = await p.change({});
  p.git("init", "-q", "lib");
  p.write({ "lib/x.c": "code" });
  expect((await p.ok.goto({ target })).kept).toEqual([{ path: "lib", reason: "checkout" }]);
  expect(p.read("lib/x.c")).toBe("code");
});

test("a command in a worktree inside the folder acts on that worktree", async () => {
  const p = await project({ "src/a.txt": "one" });
  p.git("init", "-q");
  p.git("add", ".");
  p.git("commit", "-qm", "Begin");
  await p.ok.capture();
  p.git("worktree", "add", "-q", "inner");
  await p.open({}, p.path("inner"));
  const { stdout } = await runCli(["status", "--json"], { cwd: p.path("inner/src"), env: p.env });
  expect(JSON.parse(stdout).value.root).toBe(p.path("inner"));
});
