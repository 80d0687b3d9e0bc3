import type { ConfinementInfo } from "../../protocol/confinement.ts";
import type { Command, CommandResult } from "../command.ts";
import type { Dependencies } from "../scratch/dependencies.ts";

/** A way to run commands on scratch files. */
export interface Confinement {
  readonly info: ConfinementInfo;
  run(command: Command, enclosure: Enclosure): Promise<CommandResult>;
}

/** What a fork's command may touch. All paths are real ones. */
export interface Enclosure {
  /** The user's folder, which the command must not reach. */
  workspace: string;
  /** The scratch files. */
  root: string;
  /** A directory of the fork's own, for whatever has to outlast one command. */
  layer: string;
  /** Forkpoint's own directories: the stores and the sockets. */
  hidden: readonly string[];
  dependencies: Dependencies;
}
