import { dirname } from "node:path";
import { type Command, type CommandResult, runCommand } from "../command.ts";
import type { Confinement, Enclosure } from "./confinement.ts";

/** Nothing stops these commands from leaving the scratch files, so each needs the user's approval. */
export function unconfined(reason: string, hint: string): Confinement {
  return {
    info: { name: "none", dependencies: "copy", reason, hint },
    run: (command, enclosure) => runAtScratchPath(command, enclosure, []),
  };
}

/** Runs a command where the scratch files really are, for systems that cannot show them at the folder's path. */
export async function runAtScratchPath(
  command: Command,
  { workspace, root, dependencies }: Enclosure,
  prefix: readonly string[],
): Promise<CommandResult> {
  await dependencies.copy(dependencies.borrowed(), command.signal);
  // Variables such as PATH and VIRTUAL_ENV would lead back into the folder, and GIT_DIR into its repository.
  const intoFolder = new RegExp(`${workspace.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}(?=$|[/\\\\:;])`, "g");
  const variables = Object.entries(command.env)
    .filter(([name]) => !/^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/.test(name))
    .map(([name, value]) => [name, value?.replace(intoFolder, () => root)]);
  const env = { ...Object.fromEntries(variables), GIT_CEILING_DIRECTORIES: dirname(root) };
  const result = await runCommand({ ...command, env }, { directory: root, prefix });
  return { ...result, output: result.output.replaceAll(root, ".") };
}
