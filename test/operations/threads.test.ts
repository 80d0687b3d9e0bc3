import { expect, test } from "vitest";
import { failure, project } from "../support/project.ts";

const names = (threads) => threads.map(({ name }) => name);
const ids = (entries) => entries.map(({ id }) => id);

test("a new workspace is on main, with no capture", async () => {
  const p = await project({ "a.txt": "one" });
  expect(await p.ok.status()).toMatchObject({ thread: "main", capture: null, visiting: false, undo: null });
  expect(await p.ok.threads()).toMatchObject([{ name: "main", status: "active", current: true, tip: null }]);
  expect(await p.ok.timeline()).toEqual([]);
});

test("a capture with nothing new and no label is the present one", async () => {
  const p = await project({ "a.txt": "one" });
  const first = await p.ok.capture();
  expect(await p.ok.capture()).toMatchObject({ id: first.id, created: false });
  const labelled = await p.ok.capture({ label: "same files" });
  expect(await p.ok.timeline()).toMatchObject([
    { id: first.id, forkPoint: true },
    { id: labelled.id, forkPoint: true, label: "same files", changed: 0 },
  ]);
});

test("a fork shares the past and never changes its parent", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  const second = await p.change({ "a.txt": "two", "b.txt": "new" });
  const fork = await p.ok.fork({ from: first.slice(0, 8) });
  expect(fork).toMatchObject({ name: "fork-1", thread: "fork-1", base: first, saved: null, visiting: false });
  expect(p.files()).toEqual({ "a.txt": "one" });

  const other = await p.change({ "a.txt": "other" });
  expect(ids(await p.ok.timeline())).toEqual([first, other]);
  expect(ids(await p.ok.timeline({ thread: "main" }))).toEqual([first, second]);
  expect((await p.ok.diff({ from: "main", to: fork.id })).files).toEqual([
    { path: "a.txt", status: "modified" },
    { path: "b.txt", status: "deleted" },
  ]);
  expect((await p.ok.forkPoints({ thread: "main" })).map(({ forks }) => names(forks))).toEqual([
    ["fork-1"],
    [],
  ]);
});

test("a fork from now takes pending edits, which are captured on the parent", async () => {
  const p = await project();
  await p.change({ "a.txt": "one" });
  p.write({ "a.txt": "pending" });
  const fork = await p.ok.fork({ name: "try" });
  expect(fork.base).toBe(fork.saved);
  expect((await p.ok.show({ target: "main" })).capture).toMatchObject({ id: fork.saved, kind: "edits" });
  expect(p.read("a.txt")).toBe("pending");
});

test("forks from one capture are siblings, whichever is current", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  const main = (await p.ok.status()).threadId;
  await p.ok.fork({ from: first });
  await p.ok.fork({ from: first });
  expect((await p.ok.threads()).map(({ parent }) => parent)).toEqual([main, main, null]);
});

test("a new thread starts at the present capture and has no parent", async () => {
  const p = await project();
  await p.change({ "a.txt": "one" });
  const second = await p.change({ "a.txt": "two" });
  const { name } = await p.ok.newThread();
  expect(await p.ok.status()).toMatchObject({ thread: name, capture: second, visiting: false });
  expect(ids(await p.ok.timeline())).toEqual([second]);
  expect((await p.ok.threads())[0]).toMatchObject({ name, parent: null });

  const third = await p.change({ "a.txt": "three" });
  await p.ok.fork({ from: third });
  expect(ids(await p.ok.timeline())).toEqual([second, third]);
});

test("a dropped thread is hidden, and opens whole after a restart", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.fork({ name: "loser" });
  await p.change({ "a.txt": "lost cause" });
  await p.ok.goto({ target: "main" });
  await p.ok.drop({ thread: "loser", reason: "too slow" });
  await p.stopHost();

  expect(names(await p.ok.threads())).toEqual(["main"]);
  await p.ok.goto({ target: "loser" });
  expect(p.read("a.txt")).toBe("lost cause");
  expect((await p.ok.threads({ all: true }))[0]).toMatchObject({
    status: "abandoned",
    reason: "too slow",
    current: true,
  });
  expect(await p.ok.reopen({ thread: "loser" })).toEqual(expect.objectContaining({ status: "active" }));
});

test("names are unique, can be changed, and can be any text", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.fork({ name: "試す <b> --all" });
  expect(await failure(p.workspace.fork({ name: "main" }))).toMatchObject({ code: "invalid_argument" });
  expect(await failure(p.workspace.rename({ thread: "main", name: "試す <b> --all" }))).toMatchObject({
    code: "invalid_argument",
  });
  await p.ok.rename({ thread: "試す <b> --all", name: "__proto__" });
  await p.stopHost();
  expect(names(await p.ok.threads())).toEqual(["__proto__", "main"]);
});

test("bad input is an error with a next step, and leaves no trace", async () => {
  const p = await project();
  const only = await p.change({ "a.txt": "one" });
  const cases = [
    ["goto", { target: "nowhere" }, "not_found"],
    ["goto", {}, "invalid_argument"],
    ["goto", { target: "main", force: true }, "invalid_argument"],
    ["fork", { name: "two\nlines" }, "invalid_argument"],
    ["fork", { name: "x".repeat(201) }, "limit_exceeded"],
    ["capture", { label: "x".repeat(10_001) }, "limit_exceeded"],
    ["file", { target: "main", path: "../secret" }, "invalid_argument"],
    ["drop", { thread: "nowhere" }, "not_found"],
    ["undo", {}, "not_found"],
  ] as const;
  for (const [name, params, code] of cases) {
    expect(await failure(p.workspace[name](params)), name).toEqual({
      code,
      message: expect.any(String),
      hint: expect.any(String),
    });
  }
  expect(ids(await p.ok.timeline())).toEqual([only]);
  expect(await p.ok.operationLog()).toEqual([]);
});

test("a name that Forkpoint chose is not chosen again after a rename", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.rename({ thread: (await p.ok.fork()).name, name: "mine" });
  expect((await p.ok.fork()).name).toBe("fork-2");
});
