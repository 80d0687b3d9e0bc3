import { readFileSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder } from "../support/disk.ts";
import { failure, project } from "../support/project.ts";
import { expectSound, expectToRestore, storeGit, storeOf } from "../support/store.ts";

const manyFiles = Object.fromEntries(
  Array.from({ length: 200 }, (_, index) => [`dir${index % 5}/${index}.txt`, `file ${index}`]),
);

test("a log that lost its last bytes opens, names the damage, and is repaired", async () => {
  const p = await project({ "a.txt": "one" });
  const captures = new Map([[(await p.ok.capture()).id, p.files()]]);
  await p.change({ "a.txt": "two" });
  const { log } = await storeOf(p);
  await p.stopHost();
  truncateSync(log, statSync(log).size - 20);

  expect((await p.ok.status()).warnings.map(({ message }) => message)).toEqual([
    "The log has lost its entry 3.",
    expect.stringContaining("torn entry"),
  ]);
  expect(await failure(p.workspace.verify())).toMatchObject({
    code: "store_damaged",
    message: expect.stringContaining("lost its entry 3"),
  });
  captures.set((await p.ok.capture()).id, { "a.txt": "two" });
  await expectToRestore(p, captures);

  expect((await p.cli("repair")).stdout).toContain("The log was written anew");
  expect((await p.ok.status()).warnings).toEqual([]);
  await expectSound(p);
});

test("damage in the middle of the log costs one capture, and not those around it", async () => {
  const p = await project({ "a.txt": "one" });
  const captures = new Map([[(await p.ok.capture()).id, p.files()]]);
  await p.change({ "a.txt": "two" }, "unlucky");
  captures.set(await p.change({ "a.txt": "three" }), p.files());
  const { log } = await storeOf(p);
  await p.stopHost();
  writeFileSync(log, readFileSync(log, "utf8").replace("unlucky", "\0\0\0\0\0\0\0"));

  expect((await p.ok.timeline()).map(({ id }) => id)).toEqual([...captures.keys()]);
  expect((await failure(p.workspace.verify())).message).toMatch(/damaged from byte \d+ to byte \d+/);
  expect((await failure(p.workspace.purge({ path: "a.txt", yes: true }))).code).toBe("store_damaged");
  await expectToRestore(p, captures);
});

test.for([
  ["emptied", truncateSync],
  ["missing", rmSync],
] as const)("an object that is %s is named, and goto stops before its first write", async ([, damage]) => {
  const p = await project({ "a.txt": "old a", "src/b.txt": "old b" });
  const { id: target } = await p.ok.capture();
  await p.change({ "a.txt": "new a", "src/b.txt": "new b" });
  damage((await storeOf(p)).objectFile("old b"));

  expect((await failure(p.workspace.goto({ target }))).code).toBe("store_damaged");
  expect(p.files()).toEqual({ "a.txt": "new a", "src/b.txt": "new b" });
  const fault = `Missing or damaged: "src/b.txt" in capture ${target.slice(0, 8)}`;
  expect((await failure(p.workspace.verify())).message).toContain(fault);
  expect((await p.ok.repair()).remaining).toEqual([expect.stringContaining(fault)]);

  expect((await p.ok.repair({ giveUp: true })).remaining).toEqual([]);
  await expectSound(p);
  await expectToRestore(p, new Map([[target, { "a.txt": "old a", "src/b.txt": "new b" }]]));
});

test("a present capture that lost its tree and its manifest stops no capture and no goto", async () => {
  const p = await project({ ".gitignore": "*.log", "a.txt": "one" });
  const captures = new Map([[await p.change({ "1.log": "" }), { ...p.files(), "2.log": "", "3.log": "" }]]);
  const withoutManifest = await p.change({ "a.txt": "two", "2.log": "" });
  await p.change({ "a.txt": "three" });
  const { log, repository } = await storeOf(p);
  await p.stopHost();
  const [, ...lost] = [...readFileSync(log, "utf8").matchAll(/"tree":"(\w+)","manifest":"(\w+)"/g)].at(-1);
  for (const id of lost) rmSync(join(repository, "objects", id.slice(0, 2), id.slice(2)));

  captures.set(await p.change({ "a.txt": "four", "3.log": "" }), p.files());
  await expectToRestore(p, captures);
  expect((await failure(p.workspace.goto({ target: withoutManifest }))).code).toBe("store_damaged");
  expect((await p.ok.repair({ giveUp: true })).remaining).toEqual([expect.stringContaining("the top tree")]);
  await p.ok.goto({ target: withoutManifest });
  expect(p.read("a.txt")).toBe("two");
});

test("repair gets objects back from the folder and from the user's commits", async () => {
  const p = await project({ "a.txt": "committed", "src/b.txt": "also committed" });
  p.git("init", "--quiet");
  p.git("add", ".");
  p.git("commit", "--quiet", "--message", "Start");
  p.git("gc", "--quiet");
  const captures = new Map([[(await p.ok.capture()).id, p.files()]]);
  captures.set(await p.change({ "a.txt": "only here", "src/b.txt": "here too" }), p.files());
  const { repository } = await storeOf(p);
  for (const path of filesUnder(join(repository, "objects"))) truncateSync(join(repository, "objects", path));

  expect((await p.ok.repair()).remaining).toEqual([]);
  await expectSound(p);
  await expectToRestore(p, captures);
});

test.for([
  ["a flipped byte", ".pack", (bytes) => bytes.fill(bytes[40] ^ 1, 40, 41)],
  ["a bad checksum", ".pack", (bytes) => bytes.fill(0, bytes.length - 4)],
  ["half of it gone", ".pack", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["an empty index", ".idx", () => ""],
] as const)("a pack with %s is named and repaired", async ([, suffix, damage]) => {
  const p = await project(manyFiles);
  const { id } = await p.ok.capture();
  const packs = join((await storeOf(p)).repository, "objects", "pack");
  const path = join(packs, filesUnder(packs).find((name) => name.endsWith(suffix)) as string);
  writeFileSync(path, damage(readFileSync(path)));

  expect((await failure(p.workspace.verify())).message).toMatch(/The pack pack-\w+ is damaged/);
  expect((await p.ok.repair()).remaining).toEqual([]);
  await expectSound(p);
  for (let folder = 0; folder < 5; folder++) p.remove(`dir${folder}`);
  await expectToRestore(p, new Map([[id, manyFiles]]));
});

test("a lost ref is rebuilt at the next start, so a stock gc still drops nothing", async () => {
  const p = await project({ "a.txt": "one" });
  const captures = new Map([[(await p.ok.capture()).id, p.files()]]);
  await p.change({ "a.txt": "two" });
  const { repository } = await storeOf(p);
  truncateSync(join(repository, "refs/heads/keep"));
  expect((await failure(p.workspace.verify())).message).toContain("garbage collection");
  await p.stopHost();

  await expectSound(p);
  storeGit(repository, ["gc", "--quiet", "--prune=now"]);
  await expectToRestore(p, captures);
});
