import { capturesSince, commonAncestor } from "../../history/lineage.ts";
import { findThread, tipOf } from "../../history/lookup.ts";
import type { ShipPreview } from "../../protocol/operations/threads.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";
import { pendingWork } from "../../workspace/unsaved-text.ts";
import { reconcileNotes } from "../notes/reconcile.ts";
import { siblingsOf } from "./ship.ts";

export async function previewShip(
  { workspace, client, signal }: Context,
  params: Parsed<"previewShip">,
): Promise<ShipPreview> {
  const { history } = workspace;
  const thread = findThread(history, params.thread);
  const parent = history.thread(thread.parent);
  if (!parent)
    return { parent: null, laterWork: { captures: [], pending: [] }, siblings: [], noteConflicts: [] };

  const tips = { fork: tipOf(history, thread), parent: tipOf(history, parent) };
  const shared = commonAncestor(history, tips.fork, tips.parent);
  // Notes come along, and what git changed is nobody's work.
  const later = capturesSince(history, shared, tips.parent).filter(
    ({ kind }) => kind !== "note" && kind !== "git",
  );
  const pending = await workspace.lock(async (folder) =>
    history.current === parent ? pendingWork(workspace, await folder.scan(signal)) : [],
  );
  return {
    parent: describeThread(workspace, parent),
    laterWork: { captures: later.map((capture) => describeCapture(history, capture)), pending },
    siblings: siblingsOf(history, thread).map((sibling) => describeThread(workspace, sibling)),
    noteConflicts: (await reconcileNotes(workspace, { ...tips, author: client.author })).conflicts,
  };
}
