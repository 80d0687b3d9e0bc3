import { expect, test } from "vitest";
import { failure, project } from "../support/project.ts";

const names = (threads) => threads.map(({ name }) => name);

test("undo brings back the edits that a goto put aside, also after a restart", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" }, "First");
  await p.change({ "a.txt": "two" });
  p.write({ "a.txt": "by hand", "new.txt": "also by hand" });
  await p.ok.goto({ target: first });
  await p.killHost();

  expect(await p.ok.undo()).toMatchObject({
    summary: `go to "First" (${first.slice(0, 8)})`,
    visiting: false,
  });
  expect(p.files()).toEqual({ "a.txt": "by hand", "new.txt": "also by hand" });
  await p.ok.redo();
  expect(p.files()).toEqual({ "a.txt": "one" });
  expect(names(await p.ok.operationLog())).toEqual(["redo", "undo", "goto"]);
});

test("undo goes back step by step, and something new ends the redos", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.fork({ name: "a" });
  await p.ok.newThread({ name: "b" });
  await p.ok.drop({ thread: "a", reason: "no" });
  await p.ok.undo();
  expect(names(await p.ok.threads())).toEqual(["b", "a", "main"]);
  expect((await p.ok.undo()).thread).toBe("a");
  expect((await p.ok.undo()).thread).toBe("main");
  expect(names(await p.ok.threads())).toEqual(["main"]);
  expect(await failure(p.workspace.undo())).toMatchObject({ code: "not_found" });

  for (let count = 0; count < 3; count++) await p.ok.redo();
  expect(await p.ok.threads({ all: true })).toMatchObject([
    { name: "b", status: "active", current: true },
    { name: "a", status: "abandoned", reason: "no" },
    { name: "main" },
  ]);
  await p.ok.undo();
  await p.ok.goto({ target: "main" });
  expect(await failure(p.workspace.redo())).toMatchObject({ code: "not_found" });
});

test("an undone fork that holds work stays in sight, and redo returns to that work", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.fork({ name: "try" });
  p.write({ "a.txt": "work" });
  await p.ok.undo();
  expect(p.read("a.txt")).toBe("one");
  expect(names(await p.ok.threads())).toContain("try");
  await p.ok.redo();
  expect(p.read("a.txt")).toBe("work");
});
