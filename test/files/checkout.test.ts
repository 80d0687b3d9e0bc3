import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { putManifest } from "../../server/files/manifest.ts";
import { temporaryPathFor } from "../../server/files/staging.ts";
import { editTree, entryAt } from "../../server/files/trees.ts";
import { blobId } from "../../server/store/objects.ts";
import { directoryWith } from "../support/directory.ts";
import { modeOf, onDisk, stamps } from "../support/disk.ts";
import { unixTest } from "../support/platform.ts";

/** A directory that holds `present`, with a plan for the way back to `past`. */
async function planned(past: Record<string, string>, present: Record<string, string>) {
  const d = await directoryWith(past);
  const to = await d.directory.snapshot();
  for (const name of fs.readdirSync(d.root)) fs.rmSync(d.path(name), { recursive: true });
  d.write(present);
  const from = await d.directory.snapshot();
  return { ...d, from, to, plan: await d.directory.plan(from, to, []) };
}

test("a path that changed after the plan was made is left alone, listed, and in the next snapshot", async () => {
  const d = await planned(
    { modified: "past", added: "past", gone: "past", other: "past" },
    { modified: "now", deleted: "now", gone: "now", other: "now" },
  );
  const late = { modified: "NOW", deleted: "late", added: "late" };
  d.write(late);
  fs.rmSync(d.path("gone"));

  const { kept } = await d.directory.apply(d.plan);
  expect(kept).toEqual(["added", "deleted", "gone", "modified"].map((path) => ({ path, reason: "changed" })));
  expect(await d.textOf(await d.directory.snapshot())).toEqual({ ...late, other: "past" });
  expect(fs.readdirSync(d.root)).toHaveLength(4);
});

unixTest(
  "a folder that became a link after the plan was made is not written or deleted through",
  async () => {
    const d = await planned({ "x/a": "past", "x/new/b": "past" }, { "x/a": "now", "x/deep/c": "now" });
    const outside = join(d.base, "outside");
    fs.renameSync(d.path("x"), outside);
    fs.symlinkSync(outside, d.path("x"));
    const untouched = stamps(outside);

    const { kept } = await d.directory.apply(d.plan);
    expect(kept).toEqual(["x/a", "x/new/b"].map((path) => ({ path, reason: "blocked" })));
    expect(stamps(outside)).toEqual(untouched);
  },
);

test("empty folders give way to a file, and a folder that is written to is never made anew", async () => {
  const d = await planned({ x: "file", "cwd/old": "o" }, { "cwd/new": "n", "emptied/deep/file": "f" });
  fs.mkdirSync(d.path("x/hollow/inner"), { recursive: true });
  const held = fs.openSync(d.path("cwd"), "r");

  expect(await d.directory.apply(d.plan)).toEqual({ kept: [] });
  expect(fs.readdirSync(d.root, { recursive: true, encoding: "utf8" }).sort()).toEqual([
    "cwd",
    "cwd/old",
    "x",
  ]);
  expect(fs.fstatSync(held).nlink).not.toBe(0);
  fs.closeSync(held);
});

test("what a crash left half written is never captured, and applying either way sweeps it", async () => {
  const d = await planned({ done: "past", "new/file": "past" }, { done: "now", gone: "now" });
  const crash = () =>
    d.write({ done: "past", [temporaryPathFor("new/file")]: "pa", [temporaryPathFor("done")]: "" });
  crash();
  expect(await d.textOf(await d.directory.snapshot())).toEqual({ done: "past", gone: "now" });

  const finished = stamps(d.root).done;
  expect(await d.open().apply(d.plan)).toEqual({ kept: [] });
  expect(fs.readdirSync(d.root, { recursive: true, encoding: "utf8" }).sort()).toEqual([
    "done",
    "new",
    "new/file",
  ]);
  expect(stamps(d.root).done).toBe(finished);

  fs.rmSync(d.path("new/file"));
  crash();
  expect(await d.open().apply(await d.directory.plan(d.to, d.from, []))).toEqual({ kept: [] });
  expect(fs.readdirSync(d.root, { recursive: true, encoding: "utf8" }).sort()).toEqual(["done", "gone"]);
});

test("paths with unsaved text stay, with the folders that they need", async () => {
  const d = await planned({ a: "past", x: "file" }, { a: "now", "x/b": "now" });
  const plan = await d.directory.plan(d.from, d.to, ["a", "x/b"]);
  expect(plan.changes).toEqual([]);
  expect(plan.kept).toEqual([
    { path: "a", reason: "unsaved" },
    { path: "x", reason: "blocked" },
    { path: "x/b", reason: "unsaved" },
  ]);
});

test("no tree can make a checkout write outside the directory, into git's data or into the store", async () => {
  const d = await directoryWith();
  const directory = d.open({ excluded: [d.path("home")] });
  const from = await directory.snapshot();
  const version = { id: d.objects.putBlob("x"), mode: "file" } as const;
  const paths = ["../escaped", ".git/config", "a/.GIT/hook", "home/log"];
  const tree = await editTree(d.objects, null, new Map(paths.map((path) => [path, version])));

  const { kept } = await directory.apply(await directory.plan(from, { tree, manifest: null }, []));
  expect(kept.map(({ path }) => path)).toEqual(paths);
  expect(fs.readdirSync(d.root)).toEqual([]);
});

unixTest("a private file is private from its first byte, in a folder that is private already", async () => {
  const d = await planned({ "vault/a": "secret", "vault/b": "secret" }, {});
  const modes = { vault: 0o700, "vault/a": 0o600, "vault/b": 0o400 };
  const to = { ...d.to, manifest: putManifest(d.objects, { skipped: [], modes }) };
  const seen = [];
  // Each read of the store falls between two steps of the checkout.
  const objects = Object.assign(Object.create(d.objects), {
    readBlob(id: string) {
      if (fs.existsSync(d.path("vault"))) seen.push(modeOf(d.path("vault")), onDisk(d.root));
      return d.objects.readBlob(id);
    },
    flush: () => d.objects.flush(),
  });
  await d.open({ objects }).apply(await d.directory.plan(d.from, to, []));
  expect(seen).toEqual([0o700, { [temporaryPathFor("vault/a")]: "600 secret" }]);
  expect(onDisk(d.root)).toEqual({ "vault/a": "600 secret", "vault/b": "400 secret" });
});

unixTest("a group-writable file stays so", async () => {
  const d = await planned({ a: "past" }, { a: "now" });
  fs.chmodSync(d.path("a"), 0o664);
  await d.directory.apply(d.plan);
  expect(onDisk(d.root)).toEqual({ a: "664 past" });
});

test("damaged objects are stored again from the directory, or stop the checkout before it writes", async () => {
  const d = await planned({ "x/a": "copied", b: "only past" }, { "x/a": "now", b: "b", copy: "copied" });
  const damage = (id: string) => fs.writeFileSync(d.objects.database.loose.path(id), "");
  const mendable = [blobId("now"), blobId("copied"), entryAt(d.objects, d.from.tree, "x").id];
  for (const id of mendable) damage(id);
  await d.directory.prepare(d.plan);
  for (const id of mendable) expect(await d.objects.database.read(id)).toBeDefined();

  damage(blobId("only past"));
  await expect(d.directory.prepare(d.plan)).rejects.toMatchObject({
    code: "store_damaged",
    message: expect.stringContaining("contents of b "),
  });
});
