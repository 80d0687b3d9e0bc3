import { keepNamedObjects } from "./storage/named-objects.ts";
import { finishErasing } from "./storage/erase.ts";
import { ObservedTurn } from "../turns/observed-turn.ts";
import { endInterruptedTurns } from "../turns/turn.ts";
import type { LockedFolder } from "../workspace/locked-folder.ts";
import { keepNotesAnchored } from "../workspace/notes.ts";
import { keepSandboxesSwept } from "../workspace/sandboxes.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { refreshLauncher } from "./agents/launcher.ts";

/** Finishes what the last host left undone, and starts upkeep. No failure here may keep history from opening. */
export async function startUp(workspace: Workspace): Promise<void> {
  const steps: Record<string, (folder: LockedFolder) => Promise<void> | void> = {
    // This one comes before anything stores an object.
    "Starting the store": startStore,
    "Finishing a rewrite": (folder) => folder.finishRewrite(),
    "Ending interrupted turns": endInterruptedTurns,
    "Resuming observed turns": (folder) => ObservedTurn.resumeAll(folder),
    "Starting automatic captures": () => workspace.autoCapturer.start(process.env),
    "Starting to anchor notes": () => keepNotesAnchored(workspace),
    "Starting to sweep sandboxes": () => keepSandboxesSwept(workspace),
  };
  for (const [name, step] of Object.entries(steps)) {
    await workspace.lock(step).catch((error: unknown) => console.error(`${name} failed:`, error));
  }
  workspace.inBackground("Updating the hooks' launcher", () => refreshLauncher(workspace.home));
}

async function startStore(folder: LockedFolder): Promise<void> {
  const { workspace } = folder;
  workspace.onRecorded(() => workspace.packer.packSoon());
  workspace.packer.packSoon();
  if (!workspace.objects.isKept && workspace.history.allCaptures().length > 0)
    await keepNamedObjects(workspace);
  await finishErasing(folder);
}
