import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Library from "../server/client/library.ts";
import { projectRoot } from "./bundle.ts";

/** What `bundle` wrote, as its users run it. */

export const commandLine = join(projectRoot, "dist/forkpoint.cjs");

/** Gives what it printed, and throws if it fails. */
export function runCommandLine(folder: string, env: NodeJS.ProcessEnv, ...words: string[]): string {
  return execFileSync(process.execPath, [commandLine, "-C", folder, ...words], { env, encoding: "utf8" });
}

export function loadLibrary(): typeof Library {
  return createRequire(import.meta.url)(join(projectRoot, "dist/library.cjs")) as typeof Library;
}
