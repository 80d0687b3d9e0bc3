import fs from "node:fs";
import { describe, expect, test } from "vitest";
import { unixTest } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";
import { helper, placesOf, verify } from "./code.ts";

describe("adding", () => {
  test("a note goes on the symbol named on the line, else the one around it, else the file", async () => {
    const p = await project({ "a.ts": `// Tokens.\n${verify()}`, "logo.png": Buffer.from([0x89, 0, 0, 1]) });
    for (const line of [2, 4, 1, undefined]) await p.ok.addNote({ path: "a.ts", line, text: `at ${line}` });
    await p.ok.addNote({ path: "logo.png", text: "binary" });
    expect(await placesOf(p)).toEqual({
      "at 2": "a.ts:2 verify",
      "at 4": "a.ts:2 verify",
      "at 1": "a.ts",
      "at undefined": "a.ts",
      binary: "logo.png",
    });
  });

  test("bad input is refused with its cause, and adds nothing", async () => {
    const p = await project({ "src/a.ts": verify(), ".gitignore": ".env\n", ".env": "KEY=1" });
    const refusal = async (params) => {
      const { code, message } = await failure(p.workspace.addNote({ text: "x", ...params }));
      return `${code}: ${message}`;
    };
    expect(await refusal({ path: "b.ts" })).toBe("not_found: There is no file b.ts.");
    expect(await refusal({ path: "src" })).toBe("invalid_argument: src is a folder.");
    expect(await refusal({ path: "src/a.ts", line: 99 })).toMatch(/^invalid_argument: .*it ends at line 7/);
    expect(await refusal({ path: ".env" })).toMatch(/^invalid_argument: Captures leave out .env \(ignored\)/);
    expect(await refusal({ path: "src/a.ts", text: " \n" })).toMatch(/^invalid_argument/);
    expect(await refusal({ path: "src/a.ts", text: "x".repeat(100_001) })).toMatch(/^limit_exceeded/);
    expect((await failure(p.workspace.resolveNote({ note: "nope" }))).code).toBe("not_found");
    expect(await p.ok.notes()).toEqual([]);
  });

  test("a line is not trusted while an editor cannot save its file", async () => {
    const p = await project({ "a.ts": verify() });
    const base64 = Buffer.from(helper + verify()).toString("base64");
    await (
      await p.open({ respond: { unsavedFiles: () => ["a.ts"], saveFiles: () => [{ path: "a.ts", base64 }] } })
    ).status();
    expect((await failure(p.workspace.addNote({ path: "a.ts", line: 1, text: "x" }))).code).toBe("conflict");
  });

  unixTest("a note made through a link is on the file itself", async () => {
    const p = await project({ "src/a.ts": verify() });
    fs.symlinkSync("src", p.path("lib"));
    expect(await p.ok.addNote({ path: "lib/a.ts", line: 3, text: "x" })).toMatchObject({
      path: "src/a.ts",
      line: 1,
    });
  });
});

test("parent and fork share a note, and each anchors it alone", async () => {
  const p = await project({ "a.ts": verify() + helper });
  const { id } = await p.ok.addNote({ path: "a.ts", line: 1, text: "constant time", kind: "constraint" });
  await p.ok.fork({ name: "idea" });
  await p.change({ "a.ts": helper, "auth/b.ts": `\n\n${verify("matches")}` });
  await p.ok.goto({ target: "main" });
  await p.change({ "a.ts": helper + verify() });

  expect(await placesOf(p, "idea")).toEqual({ "constant time": "auth/b.ts:3 matches" });
  expect(await placesOf(p, "main")).toEqual({ "constant time": "a.ts:4 verify" });
  const { threads } = await p.ok.showNote({ note: id.slice(0, 6) });
  expect(threads.map(({ name, note }) => [name, note.symbol, note.found, note.origin])).toEqual([
    ["main", "verify", "author", "main"],
    ["idea", "matches", "code", "main"],
  ]);
});

test("a revision affects one thread, and another's note is seen only when asked for, until it is adopted", async () => {
  const p = await project({ "a.ts": verify() + helper });
  const shared = await p.ok.addNote({ path: "a.ts", line: 1, text: "shared" });
  await p.ok.fork({ name: "idea" });
  await p.change({ "a.ts": helper + verify("matches") });
  await p.ok.editNote({ note: shared.id, text: "reworded" });
  const own = await p.ok.addNote({ path: "a.ts", line: 4, text: "the fork's" });
  await p.ok.goto({ target: "main" });

  expect(await placesOf(p)).toEqual({ shared: "a.ts:1 verify" });
  expect((await p.ok.notes({ others: true })).map(({ text, thread }) => [text, thread])).toEqual([
    ["shared", undefined],
    ["the fork's", "idea"],
  ]);
  expect((await failure(p.workspace.resolveNote({ note: own.id }))).hint).toContain("note adopt");

  expect(await p.ok.adoptNote({ note: own.id })).toMatchObject({ line: 1, symbol: "verify", origin: "idea" });
  await p.ok.adoptNote({ note: shared.id, from: "idea" });
  expect(await placesOf(p)).toEqual({ reworded: "a.ts:1 verify", "the fork's": "a.ts:1 verify" });
});

test("every note operation can be undone and redone", async () => {
  const p = await project({ "a.ts": verify() + helper });
  const seen = async () =>
    (await p.ok.notes({ resolved: true })).map((n) => `${n.text} ${n.state} ${n.symbol}`);
  const states = [await seen()];
  const { id: note } = await p.ok.addNote({ path: "a.ts", line: 1, text: "one" });
  states.push(await seen());
  for (const operate of [
    () => p.ok.editNote({ note, text: "two" }),
    () => p.ok.attachNote({ note, path: "a.ts", line: 8 }),
    () => p.ok.resolveNote({ note }),
    () => p.ok.removeNote({ note }),
  ]) {
    await operate();
    states.push(await seen());
  }
  expect(states).toEqual([
    [],
    ["one open verify"],
    ["two open verify"],
    ["two open slug"],
    ["two resolved slug"],
    [],
  ]);

  p.write({ "a.ts": `\n${helper}${verify()}` });
  for (const state of states.toReversed().slice(1)) {
    await p.ok.undo();
    expect(await seen()).toEqual(state);
  }
  for (const state of states.slice(1)) {
    await p.ok.redo();
    expect(await seen()).toEqual(state);
  }
  expect(await p.ok.reopenNote({ note })).toMatchObject({ symbol: "slug", line: 2, state: "open" });
});

test("a note made while visiting hangs from that point", async () => {
  const p = await project({ "a.ts": verify() });
  const first = (await p.ok.capture()).id;
  await p.change({ "a.ts": `\n${verify()}` });
  await p.ok.goto({ target: first });
  await p.ok.addNote({ path: "a.ts", line: 1, text: "aside" });
  expect(await placesOf(p)).toEqual({ aside: "a.ts:1 verify" });
  expect(await placesOf(p, "main")).toEqual({});
});

test("code that changed much is flagged until someone confirms the note", async () => {
  const p = await project({ "a.ts": verify() });
  const { id } = await p.ok.addNote({ path: "a.ts", line: 1, text: "x" });
  await p.change({ "a.ts": verify("matches").replace("=== 0", "< 1") });
  expect(await p.ok.notes()).toMatchObject([{ review: false }]);
  await p.change({
    "a.ts": "export function matches(token: string, secret: string) {\n  return token === secret;\n}\n",
  });
  expect(await p.ok.notes()).toMatchObject([{ review: true, status: "anchored" }]);
  expect(await p.ok.confirmNote({ note: id })).toMatchObject({ review: false });
  await p.ok.undo();
  expect(await p.ok.notes()).toMatchObject([{ review: true }]);
});

test("notes follow edits that are not captured or not saved, and looking records nothing", async () => {
  const p = await project({ "a.ts": verify() });
  await p.ok.addNote({ path: "a.ts", line: 1, text: "x" });
  const { capture } = await p.ok.status();
  fs.renameSync(p.path("a.ts"), p.path("b.ts"));
  expect(await placesOf(p)).toEqual({ x: "b.ts:1 verify" });
  expect(await p.ok.fileNotes({ path: "b.ts", unsaved: helper + verify("veri") })).toMatchObject([
    { line: 4, symbol: "veri", range: { start: 4, end: 10 } },
  ]);
  expect(await placesOf(p, "main")).toEqual({ x: "a.ts:1 verify" });
  expect((await p.ok.status()).capture).toBe(capture);
});

test("the command line adds and lists notes, as text", async () => {
  const p = await project({ "a b.ts": verify() });
  const added = await p.cli("note", "add", "a b.ts:3", "Keep it\nconstant\x1b[2J", "--kind", "constraint");
  const id = /note (\w+)/.exec(added.stdout)[1];
  expect(added.stdout).toBe(`Added the note ${id} on verify (a b.ts:1).\n`);
  expect((await p.cli("notes")).stdout).toBe(
    `${id}  verify (a b.ts:1)\n  Keep it\n  constant\\u001b[2J\n  constraint, by you on main\n`,
  );
  expect((await p.cli("why", "a b.ts:2")).stdout).toMatch(
    /^let difference = .*\nAlready there in \w+ on main/,
  );
});

test("a removed note is listed only when asked for, and can be reopened from there", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.removeNote({ note: (await p.ok.addNote({ path: "a.txt", text: "Keep" })).id });
  expect(await p.ok.notes({ resolved: true })).toEqual([]);
  const [{ id }] = await p.ok.notes({ removed: true });
  expect(await p.ok.reopenNote({ note: id })).toMatchObject({ text: "Keep", state: "open" });
});
