import { expect, test } from "vitest";
import { failure, project } from "../support/project.ts";
import { helper, placesOf, verify } from "./code.ts";

test("shipping takes each side's own changes, anchored against the fork's files", async () => {
  const p = await project({ "a.ts": verify() + helper });
  const add = async (text: string) => (await p.ok.addNote({ path: "a.ts", line: 1, text })).id;
  const [byFork, byParent, removed, moved, alike] = [
    await add("1"),
    await add("2"),
    await add("3"),
    await add("4"),
    await add("5"),
  ];
  await p.ok.fork({ name: "idea" });
  await p.change({ "a.ts": helper, "b.ts": verify("matches") });
  await p.ok.editNote({ note: byFork, text: "fork's" });
  await p.ok.editNote({ note: alike, text: "agreed" });
  await p.ok.goto({ target: "main" });
  await p.ok.editNote({ note: byParent, text: "parent's" });
  await p.ok.editNote({ note: alike, text: "agreed" });
  await p.ok.removeNote({ note: removed });
  await p.ok.attachNote({ note: moved, path: "a.ts", line: 8 });
  await add("new");
  const before = await placesOf(p, "idea");

  await p.ok.ship({ thread: "idea" });
  const there = "b.ts:1 matches";
  expect(await placesOf(p)).toEqual({
    "fork's": there,
    "parent's": there,
    agreed: there,
    new: there,
    4: "a.ts:1 slug",
  });
  await p.ok.undo();
  expect(await placesOf(p, "idea")).toEqual(before);
});

test.each([
  ["fork", "F"],
  ["parent", "P"],
  ["both", "F\n\nP"],
])("when both changed a note a person chooses (%s), and neither text is lost", async (choice, text) => {
  const p = await project({ "a.ts": verify() });
  const { id: note } = await p.ok.addNote({ path: "a.ts", line: 1, text: "base" });
  await p.ok.fork({ name: "idea" });
  await p.ok.editNote({ note, text: "F" });
  await p.ok.goto({ target: "main" });
  await p.ok.editNote({ note, text: "P" });

  expect((await failure(p.workspace.ship({ thread: "idea" }))).code).toBe("conflict");
  await p.ok.ship({ thread: "idea", notes: { [note]: choice } });
  expect(await p.ok.notes()).toMatchObject([{ text }]);
  const { revisions } = await p.ok.showNote({ note });
  expect(revisions.map((revision) => revision.text)).toEqual(expect.arrayContaining(["F", "P"]));
});

test("a revision that was adopted and then edited is no conflict", async () => {
  const p = await project({ "a.ts": verify() });
  await p.ok.fork({ name: "idea" });
  await p.ok.goto({ target: "main" });
  const { id: note } = await p.ok.addNote({ path: "a.ts", line: 1, text: "first" });
  await p.ok.goto({ target: "idea" });
  await p.ok.adoptNote({ note });
  await p.ok.editNote({ note, text: "second" });
  await p.ok.ship({ thread: "idea" });
  expect(await placesOf(p)).toEqual({ second: "a.ts:1 verify" });
});
