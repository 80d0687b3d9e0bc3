/** Keeps a scratch sandbox's commands from reaching what lies outside it. */

import { execFile } from "node:child_process";
import type { ConfinementInfo } from "../../protocol/confinement.ts";
import type { Command, CommandResult, Environment, Launch } from "../command.ts";
import type { Dependencies } from "../scratch/dependencies.ts";
import type { ForkPaths } from "../scratch/layers.ts";

export interface Confinement {
  readonly info: ConfinementInfo;
  run(command: Command, enclosure: Enclosure): Promise<CommandResult>;
  enclose(agent: AgentNeeds, enclosure: Enclosure): Promise<Enclosed>;
}

/** What a hosted agent needs beyond what a command gets. It always has the network. All paths are absolute. */
export interface AgentNeeds {
  /** Passed on whole, since the agent's key can be under any name. */
  env: Environment;
  /** The folders that its programs are installed in. */
  programs: string[];
  /** Its own folders. Only `settings` and `state` are real in there, and other writes may be thrown away. */
  folders: string[];
  /** It can read these, and not change them: a hook planted there would later run outside. */
  settings: string[];
  /** Its sessions and its sign-in, which it can write. A path that ends in a separator is a folder. */
  state: string[];
}

/** How to start a program in a sandbox. */
export interface Enclosed extends Launch {
  env: Environment;
  /** The path at which the program sees the sandbox's files. */
  seenAt: string;
  /** Call it once the program has ended. */
  release?: () => Promise<void>;
}

/** What a fork's command may touch. */
export interface Enclosure extends ForkPaths {
  /** Forkpoint's own directories: the stores and the sockets. */
  hidden: readonly string[];
  dependencies: Dependencies;
  layout?: RepositoryLayout;
}

/** Where the parts are of the repository that holds the workspace. `prefix` leads from `top` to the workspace. */
export type RepositoryLayout = Record<"top" | "prefix" | "gitDirectory" | "commonDirectory", string>;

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
