import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { deflateSync, inflateSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { blobId, gitModes, ObjectStore, type TreeEntry } from "../../server/store/objects.ts";
import { wrap } from "../../server/store/objects/object.ts";
import { encodePackIndex, PackIndex } from "../../server/store/packs/pack-index.ts";
import { filesUnder, noise } from "../support/disk.ts";
import { expectFsckToPass, storeGit } from "../support/store.ts";
import { open } from "./support.ts";

const many = (count: number) => Array.from({ length: count }, (_, index) => `file ${index}\n`.repeat(index));

function putInBatch(objects: ObjectStore, contents: (string | Uint8Array)[]) {
  return objects.batch(async (batch) => {
    const ids = await Promise.all(contents.map((bytes) => batch.putBlob(bytes)));
    return batch.putTree(ids.map((id, index) => ({ name: `f${index}`, mode: "file", id })));
  });
}

test("trees have the ids that git gives them, whatever their names", async () => {
  const { objects } = await open();
  const ids = { blob: objects.putBlob("x"), tree: objects.putTree([]) };
  const unit = fc.constantFrom("a", "b", ".", "-", "0", " ", "\n", "é", "\uff5e", "😀");
  const entry = fc.record({
    name: fc.string({ unit, minLength: 1, maxLength: 3 }),
    mode: fc.constantFrom("file", "executable", "symlink", "tree"),
  });
  const samples = fc.sample(
    fc.uniqueArray(entry, { selector: ({ name }) => name, minLength: 8, maxLength: 40 }),
    {
      seed: 1,
      numRuns: 20,
    },
  );
  for (const sample of samples) {
    const entries = sample.map((each) => ({ ...each, id: ids[each.mode === "tree" ? "tree" : "blob"] }));
    const listing = entries.map(
      ({ name, mode, id }) => `${gitModes[mode]} ${mode === "tree" ? "tree" : "blob"} ${id}\t${name}\0`,
    );
    const id = objects.putTree(entries);
    expect(id).toBe(storeGit(objects.repository, ["mktree", "-z"], listing.join("")).toString().trim());
    expect(new Set(new ObjectStore(objects.repository).readTree(id))).toEqual(new Set(entries));
  }
});

test("a name that is not UTF-8 keeps its bytes", async () => {
  const { objects } = await open();
  const entries: TreeEntry[] = [{ name: "caf\udce9", mode: "file", id: objects.putBlob("") }];
  const id = objects.putTree(entries);
  expect(storeGit(objects.repository, ["ls-tree", "--name-only", "-z", id]).toString("latin1")).toBe(
    "caf\xe9\0",
  );
  expect(new ObjectStore(objects.repository).readTree(id)).toEqual(entries);
});

test("a stock gc drops nothing that was flushed, also while the store is open", async () => {
  const { objects } = await open();
  const contents = [...many(150), noise(1, 3_000_000)];
  objects.keepTree(await putInBatch(objects, contents));
  objects.putBlob("alone");
  await objects.flush();
  storeGit(objects.repository, ["gc", "--quiet", "--prune=now"]);

  objects.putTree([{ name: "later", mode: "file", id: objects.putBlob("later") }]);
  await objects.flush();
  storeGit(objects.repository, ["gc", "--quiet", "--prune=now"]);

  const reopened = new ObjectStore(objects.repository);
  reopened.putBlob("after a restart");
  await reopened.flush();
  storeGit(objects.repository, ["gc", "--quiet", "--prune=now"]);

  expectFsckToPass(objects.repository);
  for (const bytes of [...contents, "alone", "later", "after a restart"]) {
    expect((await objects.readBlob(blobId(bytes))).equals(Buffer.from(bytes))).toBe(true);
  }
});

test("git reads every object of a batch that is large enough for the compression thread", async () => {
  const { objects } = await open();
  const sized = (index: number) => noise(index, [1, 700, 32_767, 32_768][index % 50] ?? index);
  const contents = [...Array.from({ length: 2000 }, (_, index) => sized(index)), ""];
  objects.keepTree(
    await objects.batch(async (batch) => {
      const entries: TreeEntry[] = [];
      for (const bytes of contents) {
        entries.push({ name: `f${entries.length}`, mode: "file", id: await batch.putBlob(bytes) });
      }
      return batch.putTree(entries);
    }),
  );
  await objects.flush();
  expectFsckToPass(objects.repository);
  const stored = storeGit(objects.repository, [
    "cat-file",
    "--batch-all-objects",
    "--batch-check=%(objectname)",
  ]);
  expect(contents.map(blobId).filter((id) => !stored.includes(id))).toEqual([]);
});

test.each([0, 1, 5553, 65_535, 65_536])("zlib reads %i wrapped bytes", (length) => {
  const bytes = Buffer.alloc(length, 0xff);
  expect(inflateSync(wrap(bytes)).equals(bytes)).toBe(true);
});

test("an object that a dead host left unreachable is kept once it is put again", async () => {
  const { objects } = await open();
  objects.putBlob("left over");
  const next = new ObjectStore(objects.repository);
  const id = next.putBlob("left over");
  await next.flush();
  storeGit(objects.repository, ["gc", "--quiet", "--prune=now"]);
  expect(storeGit(objects.repository, ["cat-file", "blob", id]).toString()).toBe("left over");
});

test("putting what is kept already writes nothing", async () => {
  const { objects } = await open();
  objects.putBlob("manifest");
  await objects.flush();
  const before = filesUnder(objects.repository);
  objects.putBlob("manifest");
  await objects.flush();
  expect(filesUnder(objects.repository)).toEqual(before);
});

test.for(["true", "false"])("deltas are read (by offset: %s)", async (byOffset) => {
  const { objects } = await open();
  const lines = Array.from({ length: 9000 }, (_, line) => noise(line, 12).toString("hex"));
  const versions = Array.from({ length: 40 }, (_, version) => {
    lines.splice((version * 977) % lines.length, version % 3, `version ${version}`);
    return lines.join("\n");
  });
  for (const text of versions) {
    objects.putTree([{ name: "big.txt", mode: "file", id: objects.putBlob(text) }]);
    await objects.flush();
  }
  storeGit(objects.repository, ["-c", `repack.useDeltaBaseOffset=${byOffset}`, "repack", "-adq"]);
  expect(objects.database.loose.list()).toEqual([]);
  expect(objects.database.packs.rescan()[0]?.size).toBeLessThan(versions.join("").length / 20);
  for (const text of versions) expect(blobId(await objects.readBlob(blobId(text)))).toBe(blobId(text));
});

test("a pack index holds offsets past 4 GiB, as git reads them", async () => {
  const { objects } = await open();
  const entries = [12, 2 ** 31 - 1, 2 ** 31, 2 ** 40].map((offset) => ({
    id: blobId(`${offset}`),
    offset,
    crc: 1,
  }));
  const bytes = await encodePackIndex(entries, Buffer.alloc(20));
  const shown = storeGit(objects.repository, ["show-index"], bytes).toString();
  for (const { id, offset } of entries) {
    expect(shown).toContain(`${offset} ${id}`);
    expect(PackIndex.parse(bytes)?.offsetOf(id)).toBe(offset);
  }
});

test("a batch that is cancelled leaves no pack behind", async () => {
  const { objects } = await open();
  const cancelled = objects.batch(async (batch) => {
    for (const text of many(300)) await batch.putBlob(text);
    throw new Error("cancelled");
  });
  await expect(cancelled).rejects.toThrow("cancelled");
  expect(filesUnder(objects.database.packs.directory)).toEqual([]);
});

describe("a damaged copy is never trusted", () => {
  const damages: Record<string, (path: string) => void> = {
    emptied: (path) => truncateSync(path),
    removed: (path) => rmSync(path),
    "cut short": (path) => truncateSync(path, readFileSync(path).length - 30),
    "swapped for another object": (path) => writeFileSync(path, deflateSync("blob 5\0other")),
  };
  const text = noise(2, 200);

  test.for(Object.entries(damages))("a loose object that was %s", async ([, damage]) => {
    const { objects } = await open();
    const id = objects.putBlob(text);
    for (const put of [() => objects.putBlob(text), () => objects.batch((batch) => batch.putBlob(text))]) {
      damage(objects.database.loose.path(id));
      await expect(objects.readBlob(id)).rejects.toMatchObject({ code: "store_damaged" });
      expect(await objects.isIntact(id)).toBe(false);
      await put();
      expect(storeGit(objects.repository, ["cat-file", "blob", id])).toEqual(text);
    }
  });

  test.for(Object.entries(damages))("a pack that was %s", async ([, damage]) => {
    const { objects } = await open();
    await objects.batch(async (batch) => {
      for (const bytes of [...many(101), text]) await batch.putBlob(bytes);
    });
    damage(`${objects.database.packs.stems()[0]}.pack`);
    await expect(objects.readBlob(blobId(text))).rejects.toMatchObject({ code: "store_damaged" });
    expect(await objects.readBlob(objects.putBlob(text))).toEqual(text);
  });

  test("a tree that is still in memory is stored again when it is checked", async () => {
    const { objects } = await open();
    const id = objects.putTree([{ name: "a", mode: "file", id: objects.putBlob("a") }]);
    truncateSync(objects.database.loose.path(id));
    expect(await objects.isIntact(id)).toBe(true);
    expect(storeGit(objects.repository, ["ls-tree", "--name-only", id]).toString()).toBe("a\n");
  });
});

test("a loop that only reads small blobs lets other work run", async () => {
  const { objects } = await open();
  const id = objects.putBlob("small");
  const other = { ran: false };
  setImmediate(() => (other.ran = true));
  for (let reads = 0; reads < 20_000 && !other.ran; reads++) await objects.readBlob(id);
  expect(other.ran).toBe(true);
});
