import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** A tool that captures its own copy of the tree. */
export interface Contender {
  name: string;
  folder: string;
  /** Drops all history, so that the next capture is a first one. */
  reset(): Promise<void>;
  /** Gives what `goto` takes. */
  capture(): Promise<string>;
  /** Captures pending edits, and then brings back an earlier capture. */
  goto?(capture: string): Promise<unknown>;
  close?(): Promise<void>;
}

export async function run(
  command: string,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv = {},
): Promise<string> {
  const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
  return (await promisify(execFile)(command, args, options)).stdout.trim();
}

/** Undefined when the program is not installed. */
export function versionOf(command: string): Promise<string | undefined> {
  return run(command, ["--version"], ".").catch(() => undefined);
}
