import {
  cpSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { findWorkspace, forkpointHome, hasStore, socketPath } from "../../server/store/location.ts";
import { adoptStore, openStore } from "../../server/store/store.ts";
import { contentsUnder, filesUnder } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";
import { open, place } from "./support.ts";

const record = { type: "settled" } as const;

async function withHistory(at = place()) {
  const { store } = await open(at);
  store.log.append([record]);
  await store.close();
  return { ...at, directory: store.directory };
}

unixTest("a store is private and has one writer at a time", async () => {
  const { store, at } = await open();
  expect(statSync(store.directory).mode & 0o777).toBe(0o700);
  expect(await openStore(at)).toBeUndefined();
  await store.close();
  expect(() => store.log.append([record])).toThrow("closed");
  expect((await open(at)).records).toEqual([]);
});

test("the home folder, the root and the stores themselves are refused", async () => {
  const { home, base } = place();
  for (const folder of [homedir(), "/", home, join(home, "stores", "any")]) {
    await expect(openStore({ home, folder })).rejects.toMatchObject({ code: "invalid_argument" });
  }
  expect(readdirSync(base)).toEqual(["project"]);
});

unixTest("history follows a renamed folder, also when a link takes its old place", async () => {
  const { base, home, folder } = await withHistory();
  const renamed = join(base, "renamed");
  renameSync(folder, renamed);
  symlinkSync(renamed, folder);
  mkdirSync(join(renamed, "src"));
  expect(findWorkspace(home, join(renamed, "src"))).toBe(renamed);
  expect((await open({ home, folder: renamed })).records).toEqual([record]);
  expect(readdirSync(join(home, "stores"))).toHaveLength(1);
});

test("a folder renamed to a path that once had a store brings its own, and the other is kept", async () => {
  const { base, home, folder } = await withHistory();
  const other = join(base, "other");
  mkdirSync(other);
  await (await open({ home, folder: other })).store.close();
  rmSync(other, { recursive: true });
  renameSync(folder, other);
  expect((await open({ home, folder: other })).records).toEqual([record]);
  expect(readdirSync(join(home, "stores"))).toHaveLength(2);
});

test("a host that comes second to adopt a store leaves it where the first one put it", async () => {
  const { directory } = await withHistory();
  const before = contentsUnder(directory);
  expect([1, 2].map(() => adoptStore(directory, `${directory}-new`))).toEqual([true, false]);
  expect(contentsUnder(`${directory}-new`)).toEqual(before);
});

test("a store is not taken from a host that still has it", async () => {
  const at = place();
  await open(at);
  renameSync(at.folder, join(at.base, "renamed"));
  expect(await openStore({ home: at.home, folder: join(at.base, "renamed") })).toBeUndefined();
});

test("neither a copy nor a new folder on a reused inode gets the original's store", async () => {
  const { base, home, folder, directory } = await withHistory();
  const before = contentsUnder(directory);
  cpSync(folder, join(base, "copy"), { recursive: true });
  rmSync(folder, { recursive: true });
  mkdirSync(join(base, "new"));
  for (const name of ["copy", "new"]) {
    expect(hasStore(home, join(base, name))).toBe(false);
    expect((await open({ home, folder: join(base, name) })).records).toEqual([]);
  }
  expect(contentsUnder(directory)).toEqual(before);
});

test("a folder that was deleted and made again finds its history", async () => {
  const at = await withHistory();
  rmSync(at.folder, { recursive: true });
  mkdirSync(at.folder);
  expect((await open(at)).records).toEqual([record]);
});

test("leftovers are swept, and the small files that describe a store are put back", async () => {
  const at = await withHistory();
  const before = contentsUnder(at.directory);
  const leftovers = ["tmp_1", "objects.git/objects/tmp_2", "objects.git/objects/pack/pack-3.idx"];
  for (const path of [...leftovers, "store.json", "objects.git/HEAD"])
    writeFileSync(join(at.directory, path), "");
  expect((await open(at)).records).toEqual([record]);
  expect(contentsUnder(at.directory)).toEqual(before);
});

test.for(["", '{"rules": [', "null", "[]"])(
  "state that reads %j is set aside and starts anew",
  async (text) => {
    const { store, at } = await open();
    writeFileSync(join(store.directory, "state", "approvals.json"), text);
    const state = await store.state("approvals", { rules: [] as string[] });
    expect(store.damage).toEqual([expect.stringContaining('"approvals" was damaged')]);
    expect(filesUnder(join(store.directory, "damaged"))).toHaveLength(1);

    await state.update(({ rules }) => rules.push("ls"));
    await store.close();
    expect((await (await open(at)).store.state("approvals", {})).data).toEqual({ rules: ["ls"] });
  },
);

unixTest("every spelling of a home names the same stores, and a socket's path is short", () => {
  const { base, folder } = place();
  symlinkSync(folder, join(base, "link"));
  expect(forkpointHome({ FORKPOINT_HOME: join(base, "link", "not yet", ".") })).toBe(join(folder, "not yet"));
  expect(Buffer.byteLength(socketPath("/long".repeat(100)))).toBeLessThan(100);
});
