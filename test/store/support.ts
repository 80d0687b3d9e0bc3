import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openStore } from "../../server/store/store.ts";
import { folderForTest } from "../support/disk.ts";

/** A home and a folder that last for one test. */
export function place() {
  const base = folderForTest();
  const folder = join(base, "project");
  mkdirSync(folder);
  return { base, home: join(base, "home"), folder };
}

export async function open(at: { home: string; folder: string } = place()) {
  const opened = await openStore(at);
  if (!opened) throw new Error("The store is locked.");
  onTestFinished(() => opened.store.close());
  return { ...opened, objects: opened.store.objects, at };
}
