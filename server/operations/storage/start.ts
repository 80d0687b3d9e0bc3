import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { finishErasing } from "./erase.ts";
import { keepNamedObjects } from "./named-objects.ts";

/** Finishes what the last host left undone in the store, and begins to keep it packed. Call it before any put. */
export async function startStorage(folder: LockedFolder): Promise<void> {
  const { workspace } = folder;
  workspace.onRecorded(() => workspace.packer.packSoon());
  workspace.packer.packSoon();
  if (!workspace.objects.isKept && workspace.history.captures.length > 0) await keepNamedObjects(workspace);
  await finishErasing(folder);
}
