import type { AutoCapture } from "../../protocol/operations/captures.ts";
import type { Parsed } from "../../protocol/table.ts";
import { findAutoCaptures } from "../../workspace/auto-capture.ts";
import type { Context } from "../../workspace/context.ts";

export function recover({ workspace, signal }: Context, params: Parsed<"recover">): Promise<AutoCapture[]> {
  return findAutoCaptures(workspace, params, signal);
}

export function filesSaved({ workspace }: Context): null {
  workspace.autoCapturer.noteChange();
  return null;
}
