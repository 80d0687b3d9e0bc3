/** Where a turn's files are and its commands run: the folder, or a scratch copy. */

import type { Scan } from "../files/directory.ts";
import type { SkipReason, Snapshot } from "../protocol/snapshot.ts";
import { type Command, type CommandResult, runCommand } from "./command.ts";
import type { AgentNeeds, Enclosed } from "./confinement/confinement.ts";

export interface SandboxAdapter {
  /** The sandbox holds the files of `start`. Release it when the work is over. */
  open(start: SandboxStart): Promise<Sandbox>;
}

export interface SandboxStart {
  /** The id of the thread that will work there. */
  thread: string;
  snapshot: Snapshot;
  /** Patterns for left-out files that a scratch sandbox is given even if they are secret or large. */
  lend?: readonly string[];
}

export interface Sandbox {
  readonly kind: "workspace" | "scratch";
  /** The directory that holds the files. A scratch directory's path must never reach the model. */
  readonly root: string;
  /** Commands reach nothing outside the sandbox, so only those that ask for the network need approval. */
  readonly confined: boolean;
  /** The directory to read `path` under: `root`, unless the path lies in dependencies that are lent from elsewhere. */
  readRoot(path: string): string;
  run(command: Command): Promise<CommandResult>;
  /** Prepares the start of a hosted agent here. */
  enclose(agent: AgentNeeds): Promise<Enclosed>;
  /** Stores the files as they are now. The objects are not flushed yet. */
  snapshot(): Promise<Scan>;
  /** Why a capture would leave `path` out, if it would. */
  leftOut(path: string): Promise<SkipReason | undefined>;
  release(): Promise<void>;
}

/** Runs a thread in the open folder. Goto has put its files there, so there is nothing to restore or release. */
export function workspaceAdapter(
  folder: Pick<Sandbox, "root" | "snapshot" | "leftOut">,
): SandboxAdapter & { open(): Promise<Sandbox> } {
  const sandbox: Sandbox = {
    kind: "workspace",
    root: folder.root,
    confined: false,
    readRoot: () => folder.root,
    run: (command) => runCommand(command, { directory: folder.root }),
    enclose: ({ env }) => Promise.resolve({ directory: folder.root, seenAt: folder.root, env }),
    snapshot: () => folder.snapshot(),
    leftOut: (path) => folder.leftOut(path),
    release: () => Promise.resolve(),
  };
  return { open: () => Promise.resolve(sandbox) };
}
