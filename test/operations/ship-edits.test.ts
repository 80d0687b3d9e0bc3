import { expect, test } from "vitest";
import { playing } from "../agents/events.ts";
import { project } from "../support/project.ts";

const lines = (first: string, last: string) => `${first}\n2\n3\n4\n${last}\n`;

/** The fork `way` changes the first line, and the folder is back on main. */
async function withWay() {
  const p = await project({ "a.txt": lines("1", "5") });
  await p.ok.fork({ name: "way" });
  await p.change({ "a.txt": lines("way", "5") });
  await p.ok.goto({ target: "main" });
  return p;
}

test("shipping names the person's edits that stay behind, or brings them, and no agent's work", async () => {
  const p = await withWay();
  await p.change({ "a.txt": lines("1", "mine") });
  await playing(p, "claude").turn("Other work", { "agent.txt": "theirs" });
  p.write({ "new.txt": "not captured yet" });
  const before = p.files();
  expect((await p.ok.ship({ thread: "way" })).leftBehind).toEqual(["a.txt", "new.txt"]);
  await p.ok.undo();
  expect(await p.ok.ship({ thread: "way", keepEdits: true })).toMatchObject({
    thread: "way",
    visiting: false,
    conflicts: [],
  });
  expect(p.files()).toEqual({ "a.txt": lines("way", "mine"), "new.txt": "not captured yet" });
  expect((await p.ok.show()).capture).toMatchObject({
    kind: "edits",
    author: { type: "person" },
    changed: 2,
  });
  await p.ok.undo();
  expect(p.files()).toEqual(before);
});

test("an edit that clashes with the fork is shown with markers, and both sides are still in history", async () => {
  const p = await withWay();
  p.write({ "a.txt": lines("mine", "5") });
  expect((await p.ok.ship({ thread: "way", keepEdits: true })).conflicts).toEqual(["a.txt"]);
  expect(p.read("a.txt")).toBe(lines("<<<<<<< way\nway\n=======\nmine\n>>>>>>> your edits", "5"));
  expect(await p.captured("main", "a.txt")).toBe(lines("mine", "5"));
});
