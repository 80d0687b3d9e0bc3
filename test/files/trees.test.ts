import fc from "fast-check";
import { expect, test } from "vitest";
import { putManifest, readManifest } from "../../server/files/manifest.ts";
import { diffTrees, editTree, entryAt, listFiles } from "../../server/files/trees.ts";
import { decodePath, encodePath } from "../../server/protocol/path-bytes.ts";
import { directoryWith } from "../support/directory.ts";

test("a tree edited by a diff is the other tree, also where files and folders trade places", async () => {
  const { objects } = await directoryWith();
  const path = fc
    .array(fc.constantFrom("a", "a0", "a.b", "\uff5e", "\u{1f600}", "\udc80"), { minLength: 1, maxLength: 3 })
    .map((names) => names.join("/"));
  const version = fc.record({
    id: fc.constantFrom(objects.putBlob("1"), objects.putBlob("2")),
    mode: fc.constantFrom("file", "executable", "symlink"),
  });
  const tree = fc.array(fc.tuple(path, version), { maxLength: 6 }).map((files) => new Map(files));
  await fc.assert(
    fc.asyncProperty(tree, tree, async (one, other) => {
      const [from, to] = [await editTree(objects, null, one), await editTree(objects, null, other)];
      const edits = new Map(
        (await diffTrees(objects, from, to)).map(({ path, after }) => [path, after ?? null]),
      );
      expect(await editTree(objects, from, edits)).toBe(to);
      for (const { path, ...file } of await listFiles(objects, to))
        expect(entryAt(objects, to, path)).toMatchObject(file);
    }),
    { seed: 1 },
  );
});

test("a manifest's id does not depend on order, and any name can have a mode", async () => {
  const { objects } = await directoryWith();
  const modes = [
    ["__proto__", 0o600],
    ["b", 0o700],
    ["10", 0o400],
  ];
  const [id, reversed] = [modes, modes.toReversed()].map((entries) =>
    putManifest(objects, { skipped: [], modes: Object.fromEntries(entries) }),
  );
  const manifest = await readManifest(objects, id);
  expect(reversed).toBe(id);
  expect(modes.map(([path]) => [path, manifest.modes[path]])).toEqual(modes);
  expect(manifest.modes.constructor).toBeUndefined();
});

test("any bytes survive as a path, also through JSON", () => {
  const part = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.string({ unit: "binary" }).map((text) => Buffer.from(text)),
  );
  fc.assert(
    fc.property(fc.array(part), (parts) => {
      const bytes = Buffer.concat(parts);
      expect(encodePath(JSON.parse(JSON.stringify(decodePath(bytes))))).toEqual(bytes);
    }),
    { seed: 1 },
  );
});
