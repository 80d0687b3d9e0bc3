import { expect, test } from "vitest";
import { project } from "../support/project.ts";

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
