import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { filesUnder } from "./disk.ts";
import type { Project } from "./project.ts";

const env = { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1" };

export async function storeOf(p: Project) {
  const { store } = await p.ok.status();
  const repository = join(store, "objects.git");
  return {
    directory: store,
    repository,
    log: join(store, "log"),
    /** The file of the loose object with these contents. */
    objectFile(contents: string) {
      const id = storeGit(repository, ["hash-object", "--stdin"], contents).toString().trim();
      return join(repository, "objects", id.slice(0, 2), id.slice(2));
    },
  };
}

/** Stock git on a store's repository. */
export function storeGit(repository: string, args: string[], input?: string | Uint8Array) {
  return execFileSync("git", ["--git-dir", repository, ...args], {
    env,
    input,
    stdio: "pipe",
    maxBuffer: 2 ** 30,
  });
}

export function expectFsckToPass(repository: string) {
  const args = ["--git-dir", repository, "fsck", "--strict", "--no-dangling"];
  const { status, stdout, stderr } = spawnSync("git", args, { env, encoding: "utf8" });
  expect({ status, output: stdout + stderr }).toEqual({ status: 0, output: "" });
}

/** The store verifies, stock git agrees, and no lock or temporary file is left. */
export async function expectSound(p: Project) {
  const { directory, repository } = await storeOf(p);
  await p.ok.verify();
  expectFsckToPass(repository);
  const leftovers = [...filesUnder(directory), ...filesUnder(p.root)].filter((path) =>
    /tmp|\.lock$/.test(path),
  );
  expect(leftovers).toEqual([]);
}

export async function expectToRestore(p: Project, captures: Map<string, Record<string, string>>) {
  for (const [target, files] of captures) {
    await p.ok.goto({ target });
    expect(p.files()).toEqual(files);
  }
}

/** The contents of every blob in a store. */
export function storedBlobs(repository: string) {
  const output = storeGit(repository, ["cat-file", "--batch-all-objects", "--batch"]).toString("latin1");
  const blobs = new Set<string>();
  for (let at = 0; at < output.length; ) {
    const start = output.indexOf("\n", at) + 1;
    const [, type, size] = output.slice(at, start).split(" ");
    if (type === "blob") blobs.add(output.slice(start, start + Number(size)));
    at = start + Number(size) + 1;
  }
  return blobs;
}

/** Every byte under a store: each file as it is, and each object inflated, reachable or not. */
export function everythingIn(store: string) {
  const objects = storeGit(join(store, "objects.git"), ["cat-file", "--batch-all-objects", "--batch"]);
  return [objects, ...filesUnder(store).map((path) => readFileSync(join(store, path)))].join("\n");
}
