import { chmodSync, readFileSync, renameSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { playing } from "../agents/events.ts";
import { withAgents } from "../support/hosted.ts";
import { unixTest } from "../support/platform.ts";
import { failure, project } from "../support/project.ts";

const text = (...lines: string[]) => lines.map((line) => `${line}\n`).join("");
const original = text("one", "two", "three", "four", "five");

/** A turn that changes two lines of `a.txt`, adds one file and deletes another. */
async function afterTurn({ git = false } = {}) {
  const p = await project({ "a.txt": original, "old.txt": "old\n" });
  if (git)
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "Start"],
    ])
      p.git(...args);
  await p.ok.capture();
  const claude = playing(p, "claude");
  await claude.prompt("Shout");
  await claude.write("a.txt", text("ONE", "two", "three", "four", "FIVE"));
  await claude.write("new.txt", "new\n");
  p.remove("old.txt");
  const turn = await claude.end();
  const hunks = async () => (await p.ok.review()).hunks;
  const pending = async () =>
    (await hunks()).map(
      ({ path, line, removed, added }) => `${path}:${line} -${removed.trim()} +${added.trim()}`,
    );
  return { ...p, claude, turn, hunks, pending };
}

const all = ["a.txt:1 -one +ONE", "a.txt:5 -five +FIVE", "new.txt:1 - +new", "old.txt:1 -old +"];

test("hunks name their prompt, and those that no tool named are uncertain", async () => {
  const p = await afterTurn();
  const { hunks, turns } = await p.ok.review();
  expect(await p.pending()).toEqual(all);
  expect(hunks.map(({ uncertain }) => uncertain)).toEqual([undefined, undefined, undefined, true]);
  expect(turns[hunks[0].turns[0]]).toMatchObject({ prompt: "Shout", agent: { name: "Claude Code" } });
});

test("keeping writes no file, undoing is a capture that undo takes back, and both outlast the host", async () => {
  const p = await afterTurn();
  const [first, second] = await p.hunks();
  const { mtimeMs } = statSync(p.path("a.txt"));
  expect((await p.cli("accept", first.id)).stdout).toBe("Kept 1 hunk. 3 still pending.\n");
  expect(statSync(p.path("a.txt")).mtimeMs).toBe(mtimeMs);
  await p.ok.reject({ hunks: [second.id], paths: ["old.txt"] });
  expect(p.files()).toEqual({
    "a.txt": text("ONE", "two", "three", "four", "five"),
    "new.txt": "new\n",
    "old.txt": "old\n",
  });
  await p.stopHost();
  expect(await p.pending()).toEqual([all[2]]);
  await p.ok.undo();
  expect(await p.pending()).toEqual(all.slice(1));
});

test("a person's edits are not pending, move hunks, and survive the undoing of one beside them", async () => {
  const p = await afterTurn();
  const [first, second] = await p.hunks();
  p.write({ "a.txt": text("top", "ONE", "mine", "three", "four", "my five") });
  expect((await p.pending()).slice(0, -2)).toEqual(["a.txt:2 -one +ONE"]);
  expect((await failure(p.workspace.reject({ hunks: [second.id] }))).code).toBe("conflict");
  await p.ok.reject({ hunks: [first.id] });
  expect(p.read("a.txt")).toBe(text("top", "one", "mine", "three", "four", "my five"));
});

test("hunks follow unsaved text and a renamed file", async () => {
  const p = await afterTurn();
  const unsaved = Buffer.from(`typed\n${p.read("a.txt")}`).toString("base64");
  expect((await p.ok.review({ paths: ["a.txt"], unsaved })).hunks.map(({ line }) => line)).toEqual([2, 6]);
  renameSync(p.path("a.txt"), p.path("b.txt"));
  expect((await p.pending())[0]).toBe("b.txt:1 -one +ONE");
});

test("hunks add up over turns, and one that the agent takes back is gone", async () => {
  const p = await afterTurn();
  await p.claude.turn("Again", { "a.txt": text("One!", "two", "three", "four", "five") });
  const { hunks, turns } = await p.ok.review({ paths: ["a.txt"] });
  expect(hunks).toMatchObject([{ removed: "one\n", added: "One!\n" }]);
  expect(hunks[0].turns.map((turn) => turns[turn].prompt)).toEqual(["Shout", "Again"]);
});

test("a commit keeps the hunks that it holds", async () => {
  const p = await afterTurn({ git: true });
  p.git("commit", "-qm", "Part", "a.txt");
  expect(await p.pending()).toEqual(all.slice(2));
  await p.ok.capture();
  await p.stopHost();
  expect(await p.pending()).toEqual(all.slice(2));
});

test("a fork inherits the review, and goes on alone", async () => {
  const p = await afterTurn();
  await p.ok.accept({ paths: ["a.txt"] });
  const { thread } = await p.ok.status();
  await p.ok.fork({ name: "side" });
  expect(await p.pending()).toEqual(all.slice(2));
  await p.ok.accept({ all: true });
  expect(await p.pending()).toEqual([]);
  await p.ok.goto({ target: thread });
  expect(await p.pending()).toEqual(all.slice(2));
});

test("an agent in a terminal is told what was undone and why, once", async () => {
  const p = await afterTurn();
  await p.ok.reject({ paths: ["new.txt"], reason: "No new files" });
  expect(JSON.stringify(await p.claude.prompt("Next"))).toMatch(/new\.txt.*No new files/);
  await p.claude.end();
  expect(JSON.stringify((await p.claude.prompt("More")) ?? "")).not.toContain("No new files");
});

unixTest("a binary file and a change of mode are one hunk each, and come back exactly", async () => {
  const bytes = Buffer.from([0, 1, 2, 255]);
  const p = await project({ "a.bin": bytes, "run.sh": "true\n" });
  await p.ok.capture();
  const claude = playing(p, "claude");
  await claude.prompt("Work");
  p.write({ "a.bin": Buffer.from([0, 9]) });
  chmodSync(p.path("run.sh"), 0o755);
  await claude.end();
  expect((await p.ok.review()).hunks).toMatchObject([{ whole: true }, { whole: true }]);
  await p.ok.reject({ all: true });
  expect(readFileSync(p.path("a.bin"))).toEqual(bytes);
  expect(statSync(p.path("run.sh")).mode & 0o111).toBe(0);
});

test("a hunk under a constraint carries the note", async () => {
  const code = (a: number, b: number) =>
    `function a() {\n  return ${a};\n}\n\nfunction b() {\n  return ${b};\n}\n`;
  const p = await project({ "x.js": code(1, 1) });
  await p.ok.capture();
  await p.ok.addNote({ path: "x.js", line: 2, kind: "constraint", text: "Stays 1" });
  await playing(p, "claude").turn("Change", { "x.js": code(2, 2) });
  expect((await p.ok.review()).hunks.map(({ constraints }) => constraints?.[0].text)).toEqual([
    "Stays 1",
    undefined,
  ]);
  expect((await p.cli("review")).stdout).toContain("which has a constraint: Stays 1");
});

test("a choice has to be made", async () => {
  const p = await afterTurn();
  expect((await failure(p.workspace.reject({}))).code).toBe("invalid_argument");
  expect((await failure(p.workspace.accept({ paths: ["other"] }))).code).toBe("not_found");
});

test("an agent's own commit keeps nothing until the person's next", async () => {
  const p = await afterTurn({ git: true });
  await p.claude.prompt("Commit it");
  p.git("add", "-A");
  p.git("commit", "-qm", "The agent's");
  await p.claude.end();
  expect(await p.pending()).toEqual(all);
  p.git("commit", "-qm", "Mine", "--allow-empty");
  expect(await p.pending()).toEqual([]);
});

test("a person's work that an agent stashes around a merge does not become the agent's", async () => {
  const p = await afterTurn({ git: true });
  p.git("add", "-A");
  p.git("commit", "-qm", "Kept");
  p.git("switch", "-qc", "up");
  p.write({ "a.txt": text("ONE", "two", "three", "four", "UP") });
  p.git("commit", "-qam", "Up");
  p.git("switch", "-q", "-");
  p.write({ "a.txt": text("MINE", "two", "three", "four", "FIVE") });
  await p.claude.prompt("Pull");
  for (const args of [["stash"], ["merge", "-q", "up"], ["stash", "pop"]]) {
    p.git(...args);
    await p.claude.write("new.txt", "new\n");
  }
  await p.claude.end();
  expect(await p.pending()).toEqual([]);
});

test.each([
  [
    "a byte order mark stays in front",
    "\ufeffa\nb\n",
    "\ufeffA\nb\n",
    "\ufefftop\nA\nb\n",
    "\ufefftop\na\nb\n",
  ],
  ["old lines follow a change of line endings", "a\r\nb\r\n", "A\r\nb\r\n", "A\nb\n", "a\nb\n"],
])("%s", async (_, first, agents, persons, undone) => {
  const p = await project();
  await p.change({ "a.txt": first });
  await playing(p, "claude").turn("Work", { "a.txt": agents });
  p.write({ "a.txt": persons });
  await p.ok.reject({ all: true });
  expect(p.read("a.txt")).toBe(undone);
});

test("a deleted file is not reported as undone while an ignored one is in its place", async () => {
  const p = await afterTurn();
  p.write({ ".gitignore": "old.txt\n", "old.txt": "mine" });
  expect((await failure(p.workspace.reject({ paths: ["old.txt"] }))).code).toBe("conflict");
  expect(p.read("old.txt")).toBe("mine");
});

test("a hunk that is partly committed is pending again once its undoing is taken back", async () => {
  const p = await afterTurn({ git: true });
  await p.claude.turn("More", { "new.txt": "new\nmore\n" });
  p.write({ "new.txt": "new\n" });
  p.git("add", "new.txt");
  p.write({ "new.txt": "new\nmore\n" });
  p.git("commit", "-qm", "Part");
  const before = await p.pending();
  await p.ok.reject({ all: true });
  await p.ok.undo();
  expect(await p.pending()).toEqual(before);
  expect(before.join()).toContain("more");
});

test("a hosted agent's hunks name its prompt, and it is told why one was undone", async () => {
  const p = await withAgents({ "a.txt": "a" });
  await p.run("Change it\nwrite a.txt b", { agent: "claude" });
  const { hunks, turns } = await p.ok.review();
  expect(hunks.map(({ path, uncertain }) => [path, uncertain])).toEqual([["a.txt", undefined]]);
  expect(turns[hunks[0].turns[0]].prompt).toContain("Change it");
  await p.ok.reject({ all: true, reason: "It was right before" });
  expect(p.read("a.txt")).toBe("a");
  expect((await p.run("echo")).text).toContain("It was right before");
});
