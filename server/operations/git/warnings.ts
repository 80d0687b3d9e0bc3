import type { Warning } from "../../protocol/views.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { describeCommit, describeHead, gitOfFolder } from "./heads.ts";

/** Warns for as long as the folder holds files from before git moved. */
export function gitWarnings(workspace: Workspace): Warning[] {
  const git = gitOfFolder(workspace);
  if (!git?.filesFrom) return [];
  const old = describeCommit(git.filesFrom.commit);
  return [
    {
      code: "git_moved",
      message: `The files are based on ${old}, but HEAD is ${describeHead(git)}. Committing them would revert what came between.`,
      hint: `Undo the goto, go to this thread again and choose carry, or bring HEAD to ${old}.`,
    },
  ];
}
