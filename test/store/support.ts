import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { expect, onTestFinished } from "vitest";
import { openStore } from "../../server/store/store.ts";

/** A home and a folder that last for one test. */
export function place() {
  const base = realpathSync(mkdtempSync(join(tmpdir(), "forkpoint-store-")));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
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

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

export function git(repository: string, args: string[], input?: string | Uint8Array) {
  return execFileSync("git", ["--git-dir", repository, ...args], { env, input, maxBuffer: 2 ** 30 });
}

export function expectFsckToPass(repository: string) {
  const args = ["--git-dir", repository, "fsck", "--strict", "--no-dangling"];
  const { status, stdout, stderr } = spawnSync("git", args, { env, encoding: "utf8" });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: "" });
}

/** Every file under a directory, by its relative path. */
export function filesUnder(directory: string) {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(directory, join(entry.parentPath, entry.name)))
    .sort();
}

export function contentsUnder(directory: string) {
  return Object.fromEntries(
    filesUnder(directory).map((path) => [path, readFileSync(join(directory, path), "latin1")]),
  );
}

/** Bytes that do not compress, the same for the same seed. */
export function noise(seed: string | number, length: number) {
  return createHash("shake256", { outputLength: length }).update(String(seed)).digest();
}
