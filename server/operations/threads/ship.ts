import type { History } from "../../history/history.ts";
import { capturesSince, commonAncestor } from "../../history/lineage.ts";
import { findThread, tipOf } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import { type NoteConflict, spotTitle } from "../../protocol/notes.ts";
import type { ShipPreview, Shipped } from "../../protocol/operations/threads.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";
import { arrival, returnPoint } from "../../workspace/position.ts";
import { newOperation, newStatus, nextCapture, pathsChangedBy } from "../../workspace/records.ts";
import { pendingWork } from "../../workspace/unsaved-text.ts";
import type { Destination } from "../navigation/move-folder.ts";
import {
  moveFolder,
  type PreparedRewrite,
  prepareRewrite,
  requireFolder,
} from "../navigation/move-folder.ts";
import { reconcileNotes } from "../notes/reconcile.ts";
import { statusesOf } from "./drop.ts";
import { editsSinceFork, withEdits } from "./own-edits.ts";

export async function ship(context: Context, params: Parsed<"ship">): Promise<Shipped> {
  const { workspace } = context;
  const { history, turns } = workspace;
  const thread = findThread(history, params.thread);
  const parent = replacedBy(history, thread);
  // Outside agents' threads are rival attempts in one folder, as forks are, although they have no parent.
  if (!parent && !thread.settings.external) return workspace.lock(() => markShipped(context, thread));

  const requireFree = (): void => {
    requireFolder(context);
    for (const involved of [thread, parent ?? thread]) turns.requireThreadFree(involved);
  };
  requireFree();
  const siblings = params.dropSiblings ? siblingsOf(history, thread) : [];
  await Promise.all(siblings.map(async ({ id }) => turns.onThread(id)?.cancel()));
  return workspace.lock(async (folder) => {
    requireFree();
    return replaceParent(await prepareRewrite(context, folder), { thread, parent, siblings }, params);
  });
}

/** The other active forks of the same parent from the same point, or the other agents' threads that began there. */
export function siblingsOf(history: History, thread: Thread): Thread[] {
  if (thread.parent === null && !thread.settings.external) return [];
  return history
    .threads()
    .filter((other) => other !== thread && other.status === "active")
    .filter(({ parent, base }) => parent === thread.parent && base === thread.base)
    .filter(({ parent, settings }) => parent !== null || settings.external);
}

/** What shipping a fork replaces: its parent, or the fork that was last shipped in that one's place. */
function replacedBy(history: History, thread: Thread): Thread | undefined {
  const heirOf = (former: Thread): Thread | undefined =>
    former.status === "abandoned"
      ? history
          .threads()
          .findLast(
            (other) =>
              other !== thread && other.parent === former.id && (other.status === "shipped" || heirOf(other)),
          )
      : undefined;
  let replaced = history.thread(thread.parent);
  for (let heir; replaced && (heir = heirOf(replaced)); ) replaced = heir;
  return replaced;
}

async function markShipped({ workspace, client }: Context, thread: Thread): Promise<Shipped> {
  await workspace.record(() => [
    newStatus(thread.id, client.author, "shipped"),
    newOperation("ship", `ship ${thread.name}`, { statuses: statusesOf([thread]) }),
  ]);
  return { shipped: thread.name, abandoned: [], ...arrival(workspace) };
}

async function replaceParent(
  prepared: PreparedRewrite,
  { thread, parent, siblings }: { thread: Thread; parent: Thread | undefined; siblings: Thread[] },
  { notes = {}, git, keepEdits }: Parsed<"ship">,
): Promise<Shipped> {
  const { context } = prepared;
  const { workspace, client } = context;
  const reconciled = parent && (await reconciliation(context, thread, parent, notes));
  const capture = reconciled ?? tipOf(workspace.history, thread);
  // A parent that was dropped earlier keeps the reason that it was given then.
  const losers = [...(parent ? [parent] : []), ...siblings].filter(
    ({ status, owner }) => status !== "abandoned" && !owner,
  );
  const edits = editsSinceFork(workspace.history, thread, parent);
  const destination: Destination = { thread: { id: thread.id, tip: capture.id }, capture, git };
  if (keepEdits) destination.withEdits = (files) => withEdits(workspace, files, edits, thread.name);
  const leftBehind = keepEdits ? undefined : await pathsChangedBy(workspace, edits);
  const arrived = await moveFolder(prepared, destination, [
    ...(reconciled ? [reconciled] : []),
    newStatus(thread.id, client.author, "shipped"),
    ...losers.map(({ id }) =>
      newStatus(id, client.author, "abandoned", `"${thread.name}" was shipped instead.`),
    ),
    newOperation("ship", `ship ${thread.name}`, {
      position: returnPoint(workspace),
      statuses: statusesOf([thread, ...losers]),
      capture: reconciled?.id,
    }),
  ]);
  return { shipped: thread.name, abandoned: losers.map(({ name }) => name), leftBehind, ...arrived };
}

/** The capture that brings the parent's note changes onto the fork, if there are any. */
async function reconciliation(
  { workspace, client }: Context,
  thread: Thread,
  parent: Thread,
  choices: NonNullable<Parsed<"ship">["notes"]>,
): Promise<CaptureRecord | undefined> {
  const tips = { fork: tipOf(workspace.history, thread), parent: tipOf(workspace.history, parent) };
  const { revisions, conflicts } = await reconcileNotes(workspace, {
    ...tips,
    choices,
    author: client.author,
  });
  if (conflicts.length > 0) throw needsChoice(conflicts);
  if (revisions.length === 0) return undefined;
  const label = `Notes from ${parent.name}`;
  return nextCapture(workspace, thread, tips.fork, {
    kind: "note",
    author: client.author,
    label,
    notes: revisions,
  });
}

function needsChoice(conflicts: NoteConflict[]): Failure {
  const listed = conflicts.map(
    ({ note, fork, parent }) =>
      `${note} on ${spotTitle(fork)}\n  fork: ${fork.text}\n  parent: ${parent.text}`,
  );
  const example = JSON.stringify(Object.fromEntries(conflicts.map(({ note }) => [note, "both"])));
  return new Failure(
    "conflict",
    `The fork and its parent both changed these notes, so nothing was shipped.\n${listed.join("\n")}`,
    `Choose "fork", "parent" or "both" for each: --notes '${example}'`,
  );
}

export async function previewShip(
  { workspace, client, signal }: Context,
  params: Parsed<"previewShip">,
): Promise<ShipPreview> {
  const { history } = workspace;
  const thread = findThread(history, params.thread);
  const parent = replacedBy(history, thread);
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
