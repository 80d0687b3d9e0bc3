import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { capturedPath, typedPath } from "../../extension/folders/paths.ts";
import { folderForTest } from "../support/disk.ts";

test.each([
  ["project", "project/src/a.ts", "src/a.ts"],
  ["link", "project/src/a.ts", "src/a.ts"],
  ["project", "link/src/a.ts", "src/a.ts"],
  ["project", "project/alias/a.ts", "src/a.ts"],
  ["link", "project/gone/b.ts", "gone/b.ts"],
  ["project", "project/out/c.ts", "out/c.ts"],
  ["project", "project-2/c.ts", undefined],
  ["link", "project", undefined],
])("with %s open, an editor on %s holds %s", (root, file, expected) => {
  const base = folderForTest();
  const at = (path: string) => join(base, path);
  mkdirSync(at("project/src"), { recursive: true });
  mkdirSync(at("project-2"));
  writeFileSync(at("project/src/a.ts"), "");
  symlinkSync(at("project"), at("link"), "junction");
  symlinkSync(at("project/src"), at("project/alias"), "junction");
  symlinkSync(at("project-2"), at("project/out"), "junction");

  expect(capturedPath(at(root), at(file))).toBe(expected);
});

test("a typed backslash parts folders only where the system's paths do", () => {
  expect(typedPath("src\\a\\b.ts", "\\")).toBe("src/a/b.ts");
  expect(typedPath("src/a\\b.ts", "/")).toBe("src/a\\b.ts");
});
