import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { expectFsckToPass, filesUnder, git, place } from "../store/support.ts";
import { type Project, project } from "../support/project.ts";

export type Call = [name: string, path: string];

/** A project whose host has `preload.cjs` in it. */
export async function faultyProject(files: Record<string, string>) {
  const plan = join(place().base, "plan");
  const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, "preload.cjs"))}`;
  const p = await project(files, { env: { NODE_OPTIONS, FAULT_PLAN: plan } });

  /** Runs `act` with a fault at the host's `at`-th write or sync: it is killed, or its disk is full from there on. */
  async function withFault<Result>(fault: "crash" | "full" | "none", at: number, act: () => Promise<Result>) {
    writeFileSync(`${plan}.trace`, "");
    writeFileSync(`${plan}.next`, JSON.stringify({ fault, at, id: randomUUID() }));
    renameSync(`${plan}.next`, plan);
    const result = await act();
    const crashed = !existsSync(plan);
    rmSync(plan, { force: true });
    const lines = readFileSync(`${plan}.trace`, "utf8").split("\n").filter(Boolean);
    return { result, crashed, calls: lines.map((line) => JSON.parse(line) as Call) };
  }
  return { ...p, withFault };
}

export async function storeOf(p: Project) {
  const { store } = await p.ok.status();
  const repository = join(store, "objects.git");
  return {
    directory: store,
    repository,
    log: join(store, "log"),
    /** The file of the loose object with these contents. */
    objectFile(contents: string) {
      const id = git(repository, ["hash-object", "--stdin"], contents).toString().trim();
      return join(repository, "objects", id.slice(0, 2), id.slice(2));
    },
  };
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

/** Every byte under a store: each file as it is, and each object inflated, reachable or not. */
export function everythingIn(store: string) {
  const objects = git(join(store, "objects.git"), ["cat-file", "--batch-all-objects", "--batch"]);
  return [objects, ...filesUnder(store).map((path) => readFileSync(join(store, path)))].join("\n");
}
