import type { navigationOperations } from "../../protocol/operations/navigation.ts";
import type { Handlers } from "../../workspace/context.ts";
import { goto } from "./goto.ts";
import { operationLog } from "./operation-log.ts";
import { previewGoto } from "./preview-goto.ts";
import { restore } from "./restore.ts";
import { revert } from "./revert.ts";
import { redo, undo } from "./undo.ts";

/** Going back and forth: everything that rewrites the folder from a capture. */
export const navigationHandlers: Handlers<typeof navigationOperations> = {
  goto,
  previewGoto,
  restore,
  revert,
  undo,
  redo,
  operationLog,
};
