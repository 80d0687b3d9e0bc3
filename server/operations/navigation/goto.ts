import { fileChanges } from "../../files/trees.ts";
import { findTarget, onThread } from "../../history/lookup.ts";
import type { GotoPreview } from "../../protocol/operations/navigation.ts";
import { mention } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { returnPoint } from "../../workspace/position.ts";
import { newOperation } from "../../workspace/records.ts";
import { pendingWork } from "../../workspace/unsaved-text.ts";
import { filesAt, moveFolder, prepareRewrite, requireFolder } from "./move-folder.ts";

export function goto(
  context: Context,
  { target: name, parent, git, chatOnly }: Parsed<"goto">,
): Promise<Arrival> {
  const { workspace } = context;
  const { history } = workspace;
  return workspace.lock(async (folder) => {
    const target = findTarget(history, name);
    requireFolder(context);
    if (target.type === "thread") workspace.turns.requireThreadFree(target.thread);
    const prepared = await prepareRewrite(context, folder);
    const { thread, capture } = onThread(history, target, parent);
    const where = thread.tip === capture.id ? thread.name : mention(capture);
    return moveFolder(prepared, { thread, capture, git, chatOnly }, [
      newOperation("goto", `go to ${where}`, { position: returnPoint(workspace) }),
    ]);
  });
}

export function previewGoto(
  { workspace, signal }: Context,
  { target: name, parent, git, chatOnly }: Parsed<"previewGoto">,
): Promise<GotoPreview> {
  const { history } = workspace;
  return workspace.lock(async (folder) => {
    const target = findTarget(history, name);
    const { thread, capture } = onThread(history, target, parent);
    const scan = await folder.scan(signal);
    const pending = await pendingWork(workspace, scan);
    const present = history.present ?? capture;
    // Pending edits become the new tip, so a capture that is named now is by then an earlier one.
    const becomesEarlier = pending.length > 0 && capture === present && target.type === "capture";
    const destination = { thread, capture, git, chatOnly };
    const incoming = await filesAt(workspace, { capture: present, scan }, destination);
    const keepsEdits = incoming.snapshot === present && (chatOnly || !becomesEarlier);
    const snapshot = keepsEdits ? scan : incoming.snapshot;
    const { changes, kept } = await folder.plan(scan, snapshot);
    const arriving = new Set(changes.map(({ after }) => after?.id));
    return {
      thread: thread.name,
      capture: capture.id,
      visiting: thread.tip !== capture.id || (becomesEarlier && thread.id === capture.thread),
      pending,
      changes: fileChanges(changes),
      removed: changes.filter(({ before, after }) => before && !after && !arriving.has(before.id)).length,
      kept,
    };
  });
}
