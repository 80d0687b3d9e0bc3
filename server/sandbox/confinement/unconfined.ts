import { dirname } from "node:path";
import { type Command, type CommandResult, runCommand } from "../command.ts";
import { pathPattern } from "../paths.ts";
import { relocateCaptured } from "../scratch/relocate.ts";
import type { Confinement, Enclosed, Enclosure } from "./confinement.ts";
import { copyRepository } from "./repository.ts";

/** Nothing stops these commands from leaving the scratch files, so each needs the user's approval. */
export function unconfined(reason: string, hint: string): Confinement {
  return {
    info: { name: "none", dependencies: "copy", reason, hint },
    run: async (command, enclosure) => runAtScratchPath(command, enclosure),
    enclose: atScratchPath,
  };
}

/** Starts a program where the scratch files really are, for systems that cannot show them at the folder's path. */
export async function atScratchPath(
  command: Pick<Command, "env" | "signal">,
  enclosure: Enclosure,
): Promise<Enclosed> {
  const { workspace, root, dependencies } = enclosure;
  await dependencies.copy(dependencies.borrowed(), command.signal);
  await dependencies.relocate();
  await copyRepository(enclosure);
  // Variables such as PATH and VIRTUAL_ENV would lead back into the folder, and GIT_DIR into its repository.
  const intoFolder = pathPattern(workspace);
  const variables = Object.entries(command.env)
    .filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name))
    .map(([name, value]) => [name, value?.replace(intoFolder, () => root)]);
  const env = { ...Object.fromEntries(variables), GIT_CEILING_DIRECTORIES: dirname(root) };
  return { directory: root, seenAt: root, env };
}

export async function runAtScratchPath(
  command: Command,
  enclosure: Enclosure,
  prefix?: string[],
): Promise<CommandResult> {
  const enclosed = await atScratchPath(command, enclosure);
  const undo = await relocateCaptured(enclosure.root, enclosure.workspace);
  const result = await runCommand({ ...command, env: enclosed.env }, { ...enclosed, prefix }).finally(undo);
  return { ...result, output: result.output.replaceAll(enclosed.seenAt, ".") };
}
