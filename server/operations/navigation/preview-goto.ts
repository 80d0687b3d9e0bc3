import { fileChanges } from "../../files/trees.ts";
import { findTarget, placeOf } from "../../history/lookup.ts";
import type { GotoPreview } from "../../protocol/operations/navigation.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { scanFolder } from "../../workspace/scan.ts";
import { pendingWork } from "../../workspace/unsaved-text.ts";
import { landingFor } from "./travel.ts";

export function previewGoto(
  context: Context,
  { target: name, git, chatOnly }: Parsed<"previewGoto">,
): Promise<GotoPreview> {
  const { workspace, signal } = context;
  const { history } = workspace;
  return workspace.queue.run(async () => {
    const target = findTarget(history, name);
    const { thread, capture } = placeOf(history, target);
    const scan = await scanFolder(workspace, signal);
    const pending = await pendingWork(workspace, scan);
    const present = history.present ?? capture;
    // Pending edits become the new tip, so a capture that is named now is by then an earlier one.
    const outrun = pending.length > 0 && capture === present && target.type === "capture";
    const destination = { thread, capture, git, chatOnly };
    const landing = await landingFor(context, { capture: present, scan }, destination);
    const keepsEdits = landing.snapshot === present && (chatOnly || !outrun);
    const snapshot = keepsEdits ? scan : landing.snapshot;
    const { changes, kept } = await workspace.directory.plan(scan, snapshot, []);
    const arriving = new Set(changes.map(({ after }) => after?.id));
    return {
      thread: thread.name,
      capture: capture.id,
      visiting: thread.tip !== capture.id || (outrun && thread.id === capture.thread),
      pending,
      changes: fileChanges(changes),
      removed: changes.filter(({ before, after }) => before && !after && !arriving.has(before.id)).length,
      kept,
    };
  });
}
