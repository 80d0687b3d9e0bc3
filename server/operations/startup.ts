import { closeInterruptedTurns } from "../turns/interrupted-turns.ts";
import { keepNotesAnchored } from "../workspace/notes.ts";
import { finishRewrite } from "../workspace/rewrite-folder.ts";
import { keepSandboxesSwept } from "../workspace/sandboxes.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { resumeAgents } from "./agents/resume.ts";
import { startStorage } from "./storage/start.ts";

const steps: ((workspace: Workspace) => Promise<void> | void)[] = [
  startStorage,
  finishRewrite,
  closeInterruptedTurns,
  resumeAgents,
  keepNotesAnchored,
  keepSandboxesSwept,
];

/** Finishes what the last host left undone, and starts upkeep. No failure here may keep history from opening. */
export async function startUp(workspace: Workspace): Promise<void> {
  for (const step of steps) {
    try {
      await step(workspace);
    } catch (error) {
      console.error(`${step.name} failed:`, error);
    }
  }
}
