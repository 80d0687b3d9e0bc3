import type { gitOperations } from "../../protocol/operations/git.ts";
import type { Handlers } from "../../workspace/context.ts";
import { describe } from "./describe.ts";
import { exportBranch, previewExport } from "./export-branch.ts";
import { exportPatch } from "./exporting.ts";

/** Exporting a thread to the user's git, as a branch or a patch, and describing it. */
export const gitHandlers: Handlers<typeof gitOperations> = {
  exportBranch,
  previewExport,
  exportPatch,
  describe,
};
