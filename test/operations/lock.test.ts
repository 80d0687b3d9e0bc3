import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { loadWorkspace } from "../../server/workspace/open.ts";
import { folderForTest, writeFiles } from "../support/disk.ts";
import { gate } from "../support/gate.ts";

async function open() {
  const base = folderForTest();
  writeFiles(base, { "project/a.txt": "one" });
  const workspace = await loadWorkspace({ root: join(base, "project"), home: join(base, "home"), env: {} });
  onTestFinished(() => workspace.close());
  return workspace;
}

test("the handle that the lock gives out is of no use afterwards", async () => {
  const workspace = await open();
  const kept = await workspace.lock((folder) => folder);
  await expect(kept.capturePending()).rejects.toThrow("after its lock was released");
  expect(workspace.history.captures).toEqual([]);
});

test("one holder at a time has the lock, and a failure frees it", async () => {
  const workspace = await open();
  const held = gate();
  const order = [];
  const first = workspace.lock(async (folder) => {
    await held.opened;
    await folder.capturePending();
    order.push("first");
    throw new Error("Failed");
  });
  const second = workspace.lock(() => order.push("second"));
  held.open();
  await expect(first).rejects.toThrow("Failed");
  await second;
  expect(order).toEqual(["first", "second"]);
});
