import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { blobId, type ObjectStore } from "../../server/store/objects.ts";
import { isPackingDue, packEverything, packRecent } from "../../server/store/packing.ts";
import { filesUnder, noise } from "../support/disk.ts";
import { expectFsckToPass } from "../support/store.ts";
import { open } from "./support.ts";

const { signal } = new AbortController();
const body = noise("body", 10_000).toString("hex");

async function keepVersion(objects: ObjectStore, version: number) {
  const text = `${body}\nversion ${version}\n`;
  objects.putTree([{ name: "file.txt", mode: "file", id: objects.putBlob(text) }]);
  await objects.flush();
  return text;
}

test("packing finds deltas, and keeps what no ref reaches yet", async () => {
  const { objects } = await open();
  for (let version = 0; version < 50; version++) await keepVersion(objects, version);
  const pending = objects.putBlob("not flushed");
  for (const pack of [packRecent, packEverything, packEverything]) {
    await pack(objects, signal);
    expect(filesUnder(objects.database.packs.directory)).toHaveLength(2);
    expect(objects.database.loose.list()).toEqual([]);
    expect(objects.database.packs.known[0]?.size).toBeLessThan((50 * body.length) / 20);
    expect((await objects.readBlob(pending)).toString()).toBe("not flushed");
  }
  await objects.flush();
  expectFsckToPass(objects.repository);
});

test("puts and reads go on while packing does", async () => {
  const { objects } = await open();
  const texts = [await keepVersion(objects, 0)];
  for (let round = 0; round < 4; round++) {
    let done = false;
    const packing = packRecent(objects, signal).finally(() => (done = true));
    while (!done) {
      texts.push(await keepVersion(objects, texts.length));
      const earlier = texts[(texts.length * 7) >> 3] as string;
      expect((await objects.readBlob(objects.putBlob(earlier))).toString()).toBe(earlier);
    }
    await packing;
  }
  for (const text of texts) expect(await objects.isIntact(blobId(text))).toBe(true);
  expectFsckToPass(objects.repository);
});

test("a large pack is left alone, and the loose copy that mends it is not removed", async () => {
  const { objects } = await open();
  const large = noise("large", 17_000_000);
  objects.putBlob(large);
  await objects.flush();
  expect(await isPackingDue(objects)).toBe(true);
  await packRecent(objects, signal);

  const [stem] = objects.database.packs.stems();
  writeFileSync(`${stem}.pack`, readFileSync(`${stem}.pack`).fill(0, 1_000_000, 1_000_100));
  const id = objects.putBlob(large);
  await keepVersion(objects, 1);
  await packRecent(objects, signal);
  expect(objects.database.packs.stems()).toContain(stem);
  expect(objects.database.loose.list()).toEqual([id]);
  expect(await isPackingDue(objects)).toBe(false);
});

test("packing that is cancelled changes nothing", async () => {
  const { objects } = await open();
  await keepVersion(objects, 1);
  const before = filesUnder(objects.repository);
  const cancel = new AbortController();
  const packing = packEverything(objects, cancel.signal);
  setImmediate(() => cancel.abort());
  await expect(packing).rejects.toMatchObject({ name: "AbortError" });
  expect(filesUnder(objects.repository)).toEqual(before);
});
