import type { navigationOperations } from "../../protocol/operations/navigation.ts";
import type { Handlers } from "../../workspace/context.ts";
import { goto, previewGoto } from "./goto.ts";
import { restore } from "./restore.ts";
import { revert } from "./revert.ts";
import { operationLog, redo, undo } from "./undo.ts";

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
