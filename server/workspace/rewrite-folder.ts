import type { Plan } from "../files/directory.ts";
import { fileChanges } from "../files/trees.ts";
import type { IntentRecord } from "../protocol/records.ts";
import type { Arrival } from "../protocol/views.ts";
import { isLoss } from "../store/lost.ts";
import { protectionAfter } from "./protection.ts";
import type { Workspace } from "./workspace.ts";

export type Rewritten = Pick<Arrival, "changes" | "kept">;

/**
 * Makes the folder, which holds `from`, hold `to`, and then logs the effects. The intent is logged first, so a
 * rewrite that is cut short is finished at the next start. Run it in the folder's queue.
 */
export async function rewriteFolder(
  workspace: Workspace,
  rewrite: Omit<IntentRecord, "type">,
): Promise<Rewritten> {
  const plan = await workspace.directory.plan(rewrite.from, rewrite.to, rewrite.leave);
  if (plan.changes.length === 0 && plan.remodedFolders.length === 0) {
    await workspace.record(() => rewrite.effects);
    return { changes: [], kept: plan.kept };
  }
  await workspace.directory.prepare(plan);
  const [intent] = await workspace.record(() => [
    { type: "intent", ...rewrite, from: bare(rewrite.from), to: bare(rewrite.to) },
  ]);
  return carryOut(workspace, intent, plan);
}

/** Finishes the rewrite that the last host left open. A path that changed since is left alone. */
export async function finishRewrite(workspace: Workspace): Promise<void> {
  const { intent } = workspace.history.journal;
  if (!intent) return;
  await carryOut(workspace, intent, await workspace.directory.plan(intent.from, intent.to, intent.leave));
}

/** Rolls back a rewrite that failed, so that a folder that is half way is never taken for someone's edits. */
export async function settleRewrite(workspace: Workspace): Promise<void> {
  const { directory, history } = workspace;
  const { intent } = history.journal;
  if (!intent) return;
  try {
    await directory.apply(await directory.plan(intent.to, intent.from, intent.leave));
  } catch (error) {
    // Space can be freed, but damage would stand in the way of every capture from now on.
    if (!isLoss(error)) throw error;
  }
  await workspace.record(() => [{ type: "settled" }]);
}

async function carryOut(workspace: Workspace, intent: IntentRecord, plan: Plan): Promise<Rewritten> {
  try {
    const { kept } = await workspace.directory.apply(plan);
    const protection = await protectionAfter(workspace, intent.from, plan.changes);
    await workspace.record(() => [{ type: "settled" }, ...intent.effects, ...protection]);
    const untouched = new Set(kept.map(({ path }) => path));
    const changes = plan.changes.filter(({ path }) => !untouched.has(path));
    return { changes: fileChanges(changes), kept };
  } catch (error) {
    await settleRewrite(workspace).catch((cause: unknown) => console.error("Rolling back failed:", cause));
    throw error;
  }
}

/** A scan or a capture is a snapshot and more, and only the snapshot belongs in the record. */
function bare({ tree, manifest }: IntentRecord["from"]): IntentRecord["from"] {
  return { tree, manifest };
}
