/** Keeps a scratch sandbox's commands from reaching what lies outside it. */
import { execFile } from "node:child_process";
import type { ConfinementInfo } from "../../protocol/confinement.ts";
import type { Command, CommandResult } from "../command.ts";
import type { Dependencies } from "../scratch/dependencies.ts";
import type { ForkPaths } from "../scratch/layers.ts";

export interface Confinement {
  readonly info: ConfinementInfo;
  run(command: Command, enclosure: Enclosure): Promise<CommandResult>;
}

/** What a fork's command may touch. */
export interface Enclosure extends ForkPaths {
  /** Forkpoint's own directories: the stores and the sockets. */
  hidden: readonly string[];
  dependencies: Dependencies;
}

const TRIAL_TIMEOUT_MS = 30_000;

/** Runs `script` behind a confining `prefix`, and returns what went wrong, if anything did. */
export function faultOf(
  [program = "", ...args]: readonly string[],
  script = ":",
): Promise<string | undefined> {
  return new Promise((resolve) => {
    const options = { timeout: TRIAL_TIMEOUT_MS, env: {}, cwd: "/" };
    execFile(program, [...args, "/bin/sh", "-c", script], options, (error, _stdout, stderr) => {
      resolve(error ? stderr.trim() || `it ended with ${error.code ?? error.signal}` : undefined);
    });
  });
}
