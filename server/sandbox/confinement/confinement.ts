import type { ConfinementInfo } from "../../protocol/confinement.ts";
import type { Command, CommandResult } from "../command.ts";
import type { Dependencies } from "../scratch/dependencies.ts";
import type { ForkPaths } from "../scratch/layers.ts";

/** A way to run commands on scratch files. */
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
