import { findTarget, findThread, type ThreadCapture } from "../../history/lookup.ts";
import type { Forked } from "../../protocol/operations/threads.ts";
import type { OperationRecord, Reversal, ThreadRecord, ThreadSettings } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import type { LockedFolder, SavedWork } from "../../workspace/locked-folder.ts";
import { arrival, isVisiting, returnPoint } from "../../workspace/position.ts";
import { newCapture, newOperation, requireFreeName } from "../../workspace/records.ts";
import { moveFolder, requireFolder } from "../navigation/move-folder.ts";
import { forkSource, newFork } from "./new-fork.ts";
import { prepareScratchFork, requireMode } from "./scratch-fork.ts";

export interface ForkRequest extends Parsed<"fork"> {
  alternativeOf?: string;
  /** For the operation log, when the fork is part of something else: `rewind` and `rewind "Add tests"`. */
  logAs?: { name: string; summary: string };
}

/** Where a fork leaves from, with the folder's work captured. */
export interface ForkStart {
  source: ThreadCapture;
  work: SavedWork;
  /** Set for a fork of the present, which sees the record up to this moment. */
  pinnedAt?: number;
}

export function fork(context: Context, request: ForkRequest): Promise<Forked> {
  const inBackground = request.sandbox === "scratch" || request.mode === "stub";
  return inBackground ? forkInBackground(context, request) : forkInFolder(context, request);
}

/** Captures what is pending, knowledge included, and finds the fork point. */
export async function startFork(
  { workspace, signal }: Context,
  folder: LockedFolder,
  request: Pick<ForkRequest, "from" | "parent" | "name" | "mode" | "sandbox">,
): Promise<ForkStart> {
  const { history } = workspace;
  const target = request.from === undefined ? undefined : findTarget(history, request.from);
  const parent = request.parent === undefined ? undefined : findThread(history, request.parent);
  if (request.name !== undefined) requireFreeName(history, request.name);
  await workspace.knowledge.refresh();
  let work = await folder.saveAndCapture(signal);
  const isNow = target
    ? target.type === "thread" && target.thread === history.current
    : !isVisiting(workspace);
  const named = isNow && (await folder.captureKnowledge());
  if (named) work = { ...work, capture: named.capture, scan: named.scan };
  const source = forkSource(history, target, parent);
  requireMode(source.thread, request);
  return { source, work, pinnedAt: isNow ? Date.now() : undefined };
}

function forkInFolder(context: Context, request: ForkRequest): Promise<Forked> {
  const { workspace } = context;
  return workspace.lock(async (folder) => {
    requireFolder(context);
    const start = await startFork(context, folder, request);
    const { capture } = start.source;
    const thread = threadRecord(context, start, request, {});
    const { git, chatOnly } = request;
    const destination = { thread: { id: thread.id, tip: thread.base }, capture, git, chatOnly };
    const entry = logEntry(request, thread, { position: returnPoint(workspace), made: thread.id });
    const arrived = await moveFolder({ context, folder, ...start.work }, destination, [thread, entry]);
    return { id: thread.id, name: thread.name, base: capture.id, ...arrived };
  });
}

/** The folder is not locked while the files are restored, so the person's captures do not wait for that. */
async function forkInBackground(context: Context, request: ForkRequest): Promise<Forked> {
  const { workspace, client, signal } = context;
  const start = await workspace.lock((folder) => startFork(context, folder, request));
  const { source, work } = start;
  const files = request.chatOnly ? work.capture : source.capture;
  const settings = await prepareScratchFork(context, source, files, request.mode);
  return workspace.lock(async () => {
    signal.throwIfAborted();
    const thread = threadRecord(context, start, request, settings);
    const at = { thread: thread.id, parent: source.capture.id };
    const details = { kind: "carry", author: client.author, git: files.git, notesFrom: files.id } as const;
    const carried = files === source.capture ? [] : [newCapture(workspace, at, files, details)];
    await workspace.record(() => [thread, ...carried, logEntry(request, thread, { made: thread.id })]);
    const stayed = arrival(workspace, { saved: work.saved });
    return { id: thread.id, name: thread.name, base: source.capture.id, ...stayed };
  });
}

function threadRecord(
  { workspace, client }: Context,
  { source, pinnedAt }: ForkStart,
  { name, alternativeOf, model, instructions, knowledge }: ForkRequest,
  prepared: ThreadSettings,
): ThreadRecord {
  const settings = { model, instructions, knowledge, pinnedAt, ...prepared };
  return newFork(workspace.history, source, { author: client.author, name, alternativeOf, settings });
}

function logEntry({ logAs }: ForkRequest, thread: ThreadRecord, reversal: Reversal): OperationRecord {
  return newOperation(logAs?.name ?? "fork", logAs?.summary ?? `fork ${thread.name}`, reversal);
}
