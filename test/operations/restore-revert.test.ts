import { chmodSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";

const text = (...lines) => `${lines.join("\r\n")}\r\n`;

test("restore brings back all files as a new capture, and undo takes it back", async () => {
  const p = await project();
  const first = await p.change({ "a.txt": "one" });
  await p.change({ "a.txt": "two", "b.txt": "new" });
  expect(await p.ok.restore({ from: first })).toMatchObject({ thread: "main", visiting: false });
  expect(p.files()).toEqual({ "a.txt": "one" });
  expect((await p.ok.timeline()).map(({ kind }) => kind)).toEqual(["manual", "manual", "restore"]);

  p.write({ "later.txt": "kept" });
  await p.ok.undo();
  expect(p.files()).toEqual({ "a.txt": "two", "b.txt": "new", "later.txt": "kept" });
  await p.ok.redo();
  expect(p.files()).toEqual({ "a.txt": "one", "later.txt": "kept" });
});

unixTest("restore of one path leaves the others, and a private file comes back private", async () => {
  const p = await project({ "a.txt": "one", "keys/secret": "s3cret" });
  chmodSync(p.path("keys/secret"), 0o600);
  const first = (await p.ok.capture()).id;
  p.remove("keys");
  await p.change({ "a.txt": "two", keys: "now a file" });
  await p.ok.restore({ from: first, paths: ["keys/secret"] });
  expect(p.files()).toEqual({ "a.txt": "two", "keys/secret": "s3cret" });
  expect(statSync(p.path("keys/secret")).mode & 0o777).toBe(0o600);
  expect(await failure(p.workspace.restore({ from: first, paths: ["typo"] }))).toMatchObject({
    code: "not_found",
  });
});

unixTest("restore keeps private what its source left out, and its undo puts modes back", async () => {
  const p = await project({ ".gitignore": "key", "etc/key": "s3cret", "etc/own": "mine" });
  const modes = () => ["etc/key", "etc/own"].map((path) => statSync(p.path(path)).mode & 0o777);
  for (const path of ["etc/key", "etc/own"]) chmodSync(p.path(path), 0o600);
  const first = await p.change({});
  chmodSync(p.path("etc/own"), 0o644);
  await p.change({ ".gitignore": "" });
  await p.ok.restore({ from: first, paths: ["etc"] });
  expect(modes()).toEqual([0o600, 0o600]);
  await p.ok.undo();
  expect(modes()).toEqual([0o600, 0o644]);
  expect((await failure(p.workspace.restore({ from: first, paths: ["etc/key"] }))).message).toContain(
    'left out "etc/key" (ignored)',
  );
});

test("restore and revert take nothing from another thread", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.fork();
  const theirs = await p.change({ "a.txt": "theirs" });
  await p.ok.goto({ target: "main" });
  expect(await failure(p.workspace.restore({ from: theirs }))).toMatchObject({ code: "invalid_argument" });
  expect(await failure(p.workspace.revert({ turn: theirs }))).toMatchObject({ code: "invalid_argument" });
});

test("revert takes back one capture's changes and keeps later ones", async () => {
  const p = await project();
  await p.change({ "a.txt": text(1, 2, 3, 4, 5), "old.txt": "old" });
  p.remove("old.txt");
  const unwanted = await p.change({ "a.txt": text("one", 2, 3, 4, 5), "added.txt": "added" });
  p.write({ "a.txt": text("one", 2, 3, 4, "five") });
  await p.ok.revert({ turn: unwanted });
  expect(p.files()).toEqual({ "a.txt": text(1, 2, 3, 4, "five"), "old.txt": "old" });
  await p.ok.undo();
  expect(p.files()).toEqual({ "a.txt": text("one", 2, 3, 4, "five"), "added.txt": "added" });
});

test("a revert that clashes with later edits names the files and writes nothing", async () => {
  const p = await project();
  await p.change({ "a.txt": text(1, 2), "b.txt": "one" });
  const unwanted = await p.change({ "a.txt": text("one", 2), "b.txt": "two", "added.txt": "added" });
  p.write({ "a.txt": text("uno", 2), "added.txt": "built on" });
  const before = p.files();
  expect(await failure(p.workspace.revert({ turn: unwanted }))).toMatchObject({
    code: "conflict",
    message: expect.stringContaining("a.txt, added.txt"),
  });
  expect(p.files()).toEqual(before);
});

test("a revert lists a file that the turn changed and then had ignored", async () => {
  const p = await withModel({ "config.json": "before" });
  const edit = call("edit_file", { path: "config.json", old: "before", new: "after" });
  p.model.script({ calls: [edit] }, write(".gitignore", "config.json\n"), "Done.");
  const { turn } = await p.ok.run({ prompt: "Change it." });
  expect((await p.ok.revert({ turn })).kept).toEqual([{ path: "config.json", reason: "ignored" }]);
  expect(p.files()).toEqual({ "config.json": "after" });
});
