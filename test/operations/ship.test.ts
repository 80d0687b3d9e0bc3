import { expect, test } from "vitest";
import { withModel } from "../support/model-project.ts";
import { failure, project } from "../support/project.ts";

const statuses = async (p) =>
  Object.fromEntries((await p.ok.threads({ all: true })).map(({ name, status }) => [name, status]));
const noteTexts = async (p, thread?) => (await p.ok.notes({ thread })).map(({ text }) => text).sort();

/** `winner` and `loser` leave main at the same capture, and the folder is back on main. */
async function twoAttempts(p) {
  const { id: from } = await p.ok.capture();
  for (const name of ["winner", "loser"]) {
    await p.ok.fork({ from, name });
    await p.change({ "result.txt": name });
  }
  await p.ok.goto({ target: "main" });
}

test("shipping brings the folder to the fork and abandons its parent, and undo takes it all back", async () => {
  const p = await project({ "a.txt": "one" });
  await twoAttempts(p);
  p.write({ "a.txt": "pending on main" });
  expect(await p.ok.previewShip({ thread: "winner" })).toMatchObject({
    parent: { name: "main" },
    laterWork: { captures: [], pending: [{ path: "a.txt" }] },
    siblings: [{ name: "loser" }],
  });

  expect(await p.ok.ship({ thread: "winner", dropSiblings: true })).toMatchObject({
    thread: "winner",
    abandoned: ["main", "loser"],
  });
  expect(p.files()).toEqual({ "a.txt": "one", "result.txt": "winner" });
  expect(await statuses(p)).toEqual({ main: "abandoned", winner: "shipped", loser: "abandoned" });
  expect((await p.ok.show({ target: "main" })).thread.reason).toContain("winner");

  await p.ok.undo();
  expect(p.files()).toEqual({ "a.txt": "pending on main" });
  expect(await statuses(p)).toEqual({ main: "active", winner: "active", loser: "active" });
  await p.ok.redo();
  const more = await p.change({ "result.txt": "more work" });
  expect(await p.ok.threads()).toMatchObject([{ name: "winner", status: "shipped", tip: more }]);
});

test("a thread with no parent is just marked shipped", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.newThread({ name: "next" });
  expect(await p.ok.ship({ thread: "main" })).toMatchObject({ thread: "next", abandoned: [] });
  expect(await statuses(p)).toEqual({ main: "shipped", next: "active" });
});

test("the parent's later notes come along, and go again with undo", async () => {
  const p = await project({ "a.py": "def f():\n    return 1\n" });
  await twoAttempts(p);
  await p.ok.addNote({ path: "a.py", line: 1, text: "from main" });
  await p.ok.ship({ thread: "winner" });
  expect(await noteTexts(p)).toEqual(["from main"]);
  await p.ok.undo();
  expect([await noteTexts(p), await noteTexts(p, "winner")]).toEqual([["from main"], []]);
  await p.ok.redo();
  expect(await noteTexts(p)).toEqual(["from main"]);
});

test("a note that both sides changed waits for a choice, and both texts can be kept", async () => {
  const p = await project({ "a.py": "def f():\n    return 1\n" });
  const { id: note } = await p.ok.addNote({ path: "a.py", line: 1, text: "first" });
  await twoAttempts(p);
  await p.ok.editNote({ note, text: "main's words" });
  await p.ok.goto({ target: "winner" });
  await p.ok.editNote({ note, text: "the fork's words" });

  expect(await failure(p.workspace.ship({ thread: "winner" }))).toMatchObject({ code: "conflict" });
  expect((await statuses(p)).main).toBe("active");
  await p.ok.ship({ thread: "winner", notes: { [note]: "both" } });
  expect((await noteTexts(p)).join()).toMatch(/(?=.*main's words)(?=.*the fork's words)/s);
  await p.ok.undo();
  expect(await noteTexts(p)).toEqual(["the fork's words"]);
});

test("a window's unsaved text counts as later work on the parent, and asking saves nothing", async () => {
  const p = await project({ "a.txt": "one", ".gitignore": ".env" });
  await twoAttempts(p);
  await (await p.open({ respond: { unsavedFiles: () => ["a.txt", ".env"] } })).status();
  const pending = [{ path: "a.txt", status: "modified" }];
  expect((await p.ok.previewShip({ thread: "winner" })).laterWork).toEqual({ captures: [], pending });
  expect((await p.ok.previewGoto({ target: "winner" })).pending).toEqual(pending);
});

test("the versions of a turn are siblings, so shipping a late one replaces the thread that they left", async () => {
  const p = await withModel({ "a.txt": "one" });
  p.model.script("First.", "Second.", "Third.");
  await p.ok.run({ prompt: "Answer" });
  await p.ok.regenerate();
  await p.ok.regenerate();
  const { thread } = await p.ok.status();
  expect((await p.ok.previewShip({ thread })).siblings).toMatchObject([{ name: "alternative-1" }]);
  expect((await p.ok.ship({ thread })).abandoned).toEqual(["main"]);
});

test("shipping a version brings the notes that were made on the version before it", async () => {
  const p = await withModel({ "a.txt": "one" });
  p.model.script("First.", "Second.", "Third.");
  await p.ok.run({ prompt: "Answer" });
  await p.ok.regenerate();
  await p.ok.addNote({ path: "a.txt", text: "Keep" });
  await p.ok.ship({ thread: (await p.ok.regenerate()).thread });
  expect(await noteTexts(p)).toEqual(["Keep"]);
});
