import type { History } from "../../history/history.ts";
import { ancestry, isAncestor } from "../../history/lineage.ts";
import { tipOf } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { OperationEntry, Reversed } from "../../protocol/operations/navigation.ts";
import type { GitChoice } from "../../protocol/params.ts";
import type { CaptureRecord, OperationRecord, Reversal, StatusRecord } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { arrival, captureHere, returnPoint } from "../../workspace/position.ts";
import { newCapture, newOperation, newStatus, nextCapture } from "../../workspace/records.ts";
import { revertNotes } from "../notes/revise.ts";
import { changeFiles, moveFolder, prepareRewrite } from "./move-folder.ts";
import { revertCaptures } from "./revert.ts";

type Direction = "undo" | "redo";

/** A redo reverses an undo just as an undo reverses anything else: by a new entry that can itself be reversed. */
interface Reversing {
  context: Context;
  folder: LockedFolder;
  direction: Direction;
  reversal: Reversal;
  /** For the capture that it makes, if it makes one. */
  label: string;
  entry: (inverse: Reversal) => OperationRecord;
}

const UNDONE = "Undone";

export function undo(context: Context, { git }: Parsed<"undo">): Promise<Reversed> {
  return reverseLast(context, "undo", git);
}

export function redo(context: Context, { git }: Parsed<"redo">): Promise<Reversed> {
  return reverseLast(context, "redo", git);
}

function reverseLast(context: Context, direction: Direction, git: GitChoice | undefined): Promise<Reversed> {
  const { workspace } = context;
  return workspace.lock(async (folder) => {
    const last = workspace.history.journal.next(direction);
    if (!last?.reversal) {
      throw new Failure(
        "not_found",
        `There is nothing to ${direction}.`,
        "`forkpoint log` lists what was done.",
      );
    }
    const { summary, reversal } = last;
    const reversing: Reversing = {
      context,
      folder,
      direction,
      reversal,
      label: `${direction === "undo" ? "Undo" : "Redo"} ${summary}`,
      entry: (inverse) => ({ ...newOperation(direction, summary, inverse), reverses: last.id }),
    };
    return { ...(await reverse(reversing, git)), summary };
  });
}

function reverse(reversing: Reversing, git: GitChoice | undefined): Promise<Arrival> {
  const { context, reversal } = reversing;
  const made = context.workspace.history.capture(reversal.capture);
  if (reversal.position) return reverseMove(reversing, reversal.position, git);
  if (!made) return reverseStatuses(reversing);
  return made.kind === "note" ? reverseNotes(reversing, made) : reverseFiles(reversing, made);
}

async function reverseMove(
  reversing: Reversing,
  position: NonNullable<Reversal["position"]>,
  git: GitChoice | undefined,
): Promise<Arrival> {
  const { context, folder, reversal, entry } = reversing;
  const { workspace } = context;
  const { history } = workspace;
  const prepared = await prepareRewrite(context, folder);
  const thread = history.thread(position.thread) ?? history.current;
  // Ship is the one move that also makes a capture: the reconciled notes.
  const made = history.capture(reversal.capture);
  const notes = made && (await notesRevertCapture(reversing, made));
  const isInPlace = thread === history.current && position.capture === null;
  // A carry is taken back too, unless notes are (one capture fits at the tip) or it is clean and its thread is left.
  const uncarried =
    !notes && (isInPlace || beforeLandedNotes(history)?.conflicted)
      ? carryRevertCapture(reversing)
      : undefined;
  const added = notes ?? uncarried;
  const tip = added?.thread === thread.id ? added : tipOf(history, thread);
  const destination = {
    thread: { id: thread.id, tip: tip.id },
    capture: history.capture(position.capture) ?? tip,
    git: isInPlace && uncarried ? "exact" : git,
  };
  return moveFolder(prepared, destination, [
    ...(added ? [added] : []),
    ...statusChanges(reversing),
    entry({
      position: returnPoint(workspace),
      statuses: statusesNow(reversing),
      made: reversal.made,
      capture: notes?.id,
    }),
  ]);
}

/** A capture that takes back a carry onto git's HEAD, if the operation made one and nothing was done on it since. */
function carryRevertCapture({
  context: { workspace },
  direction,
  label,
}: Reversing): CaptureRecord | undefined {
  const { history } = workspace;
  const [{ current }, present] = [history, beforeLandedNotes(history)];
  const entry = history.journal.next(direction);
  const source = present && history.captureBefore(present);
  if (!entry || !source || history.present?.id !== current.tip || !history.precedes(entry, present))
    return undefined;
  if (present.kind !== "carry" || present.author.type !== "git") return undefined;
  const details = {
    kind: "carry",
    author: present.author,
    label,
    git: source.git,
    notesFrom: source.id,
  } as const;
  return nextCapture(workspace, current, source, details);
}

/** Notes that landed are nobody's work. */
function beforeLandedNotes(history: History): CaptureRecord | undefined {
  for (const capture of ancestry(history, history.present))
    if (capture.kind !== "note" || capture.author.type !== "git") return capture;
  return undefined;
}

async function reverseFiles(
  { context, folder, label, entry }: Reversing,
  made: CaptureRecord,
): Promise<Arrival> {
  const prepared = await prepareRewrite(context, folder);
  return changeFiles(prepared, {
    ...(await revertCaptures(context.workspace, prepared.scan, [made])),
    details: { kind: made.kind, label },
    entry: (capture) => entry({ capture: capture.id }),
  });
}

async function reverseNotes(reversing: Reversing, made: CaptureRecord): Promise<Arrival> {
  const { context, folder, label, entry } = reversing;
  const { workspace, client, signal } = context;
  const { capture: present } = await folder.capturePending({ signal });
  // The folder can have gone on to another thread with no entry to undo, as when git switched branches.
  if (!isAncestor(workspace.history, made, present)) {
    const capture = await notesRevertCapture(reversing, made);
    await workspace.record(() => [capture, entry({ capture: capture.id })]);
    return arrival(workspace);
  }
  const notes = await revertNotes(workspace, made, client.author);
  await folder.record(() => {
    const [capture, position] = captureHere(workspace, present, {
      kind: "note",
      author: client.author,
      label,
      notes,
    });
    return [capture, position, entry({ capture: capture.id })];
  });
  return arrival(workspace);
}

/** A capture at the end of the line that `made` is on, with the notes that it revised as they were. */
async function notesRevertCapture(
  { context, label }: Reversing,
  made: CaptureRecord,
): Promise<CaptureRecord> {
  const { workspace, client } = context;
  const notes = await revertNotes(workspace, made, client.author);
  const details = { kind: "note", author: client.author, label, notes } as const;
  const thread = workspace.history.thread(made.thread);
  if (!thread) return newCapture(workspace, { thread: null, parent: made.id }, made, details);
  workspace.turns.requireThreadFree(thread);
  return nextCapture(workspace, thread, tipOf(workspace.history, thread), details);
}

async function reverseStatuses(reversing: Reversing): Promise<Arrival> {
  const { context, reversal, entry } = reversing;
  await context.workspace.record(() => [
    ...statusChanges(reversing),
    entry({ statuses: statusesNow(reversing), made: reversal.made }),
  ]);
  return arrival(context.workspace);
}

function statusChanges({ context, direction, reversal }: Reversing): StatusRecord[] {
  const { history, turns } = context.workspace;
  const { author } = context.client;
  const records = (reversal.statuses ?? []).map(({ thread, status, reason }) =>
    newStatus(thread, author, status, reason),
  );
  const made = history.thread(reversal.made);
  if (!made) return records;
  // A thread that holds work stays in sight, so that an undo never seems to lose any.
  if (direction === "undo" && made.status === "active" && !made.worked && !turns.onThread(made.id)) {
    records.push(newStatus(made.id, author, "abandoned", UNDONE));
  }
  if (direction === "redo" && made.reason === UNDONE) records.push(newStatus(made.id, author, "active"));
  return records;
}

function statusesNow({ context, reversal }: Reversing): Reversal["statuses"] {
  return reversal.statuses?.map((before) => {
    const { status, reason } = context.workspace.history.thread(before.thread) ?? before;
    return { thread: before.thread, status, reason };
  });
}

export function operationLog(
  { workspace }: Context,
  { limit = Infinity }: Parsed<"operationLog">,
): OperationEntry[] {
  return workspace.history.journal.operations
    .slice(-limit)
    .reverse()
    .map(({ id, time, name, summary, reverses }) => ({ id, time, name, summary, reverses }));
}
