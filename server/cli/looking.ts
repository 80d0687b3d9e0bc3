/**
 * A command that only reads, in a subfolder of a repository that has no history, must not give that subfolder a
 * store: every later command there would find it, and not the one at the top.
 */
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { stopHost } from "../client/attach.ts";
import { enclosingWorkspace } from "../client/locate.ts";

/** Runs `work` with the environment to use, which in that case names a store that is gone afterwards. */
export async function onlyLooking<Value>(
  folder: string,
  work: (env: NodeJS.ProcessEnv) => Promise<Value>,
): Promise<Value> {
  if (!isBelowTop(folder) || enclosingWorkspace(folder) !== undefined) return work({ ...process.env });
  const env = { ...process.env, FORKPOINT_HOME: mkdtempSync(join(tmpdir(), "forkpoint-looking-")) };
  try {
    return await work(env);
  } finally {
    await stopHost(folder, env);
    rmSync(env.FORKPOINT_HOME, { recursive: true, force: true });
  }
}

function isBelowTop(folder: string): boolean {
  for (let at = folder; at !== dirname(at); at = dirname(at))
    if (existsSync(join(at, ".git"))) return at !== folder;
  return false;
}
