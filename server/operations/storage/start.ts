import { upkeepOf } from "../../workspace/packer.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { finishErasing } from "./erase.ts";
import { keepNamedObjects } from "./named-objects.ts";

/** Finishes what the last host left undone in the store, and begins to keep it packed. Call it before any put. */
export async function startStorage(workspace: Workspace): Promise<void> {
  const upkeep = upkeepOf(workspace);
  workspace.onRecorded(() => upkeep.packSoon());
  upkeep.packSoon();
  if (!workspace.objects.isKept && workspace.history.captures.length > 0) await keepNamedObjects(workspace);
  await finishErasing(workspace);
}
