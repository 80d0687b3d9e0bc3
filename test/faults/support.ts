import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { folderForTest } from "../support/disk.ts";
import { project } from "../support/project.ts";

export type Call = [name: string, path: string];

/** A project whose host has `preload.cjs` in it. */
export async function faultyProject(files: Record<string, string>, env = {}) {
  const plan = join(folderForTest(), "plan");
  const NODE_OPTIONS = `--require ${JSON.stringify(join(import.meta.dirname, "preload.cjs"))}`;
  const p = await project(files, { env: { ...env, NODE_OPTIONS, FAULT_PLAN: plan } });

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
