import { closeInterruptedTurns } from "./workspace/interrupted-turns.ts";
import { loadWorkspace, type Opening } from "./workspace/open.ts";
import { finishRewrite } from "./workspace/rewrite-folder.ts";
import type { Workspace } from "./workspace/workspace.ts";

/** Opens a workspace and finishes what its last host left undone. Undefined means that another host has it. */
export async function startWorkspace(
  opening: Opening,
  onLocked: (storeDirectory: string) => void,
): Promise<Workspace | undefined> {
  const workspace = await loadWorkspace(opening);
  if (!workspace) return undefined;
  onLocked(workspace.store.directory);
  // Neither failure may keep history from opening.
  await finishRewrite(workspace).catch((error: unknown) => console.error("Finishing a goto failed:", error));
  await closeInterruptedTurns(workspace).catch((error: unknown) =>
    console.error("Closing a turn failed:", error),
  );
  return workspace;
}
