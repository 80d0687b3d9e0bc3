import type { History } from "../../history/history.ts";
import { hangsFrom, homeOf, isOnTimeline } from "../../history/lineage.ts";
import { findTarget, findThread, type Target, type ThreadCapture, tipOf } from "../../history/lookup.ts";
import { agentOf } from "../../history/memory.ts";
import type { Thread } from "../../history/thread.ts";
import { Failure } from "../../protocol/errors.ts";
import { OWN_AGENT } from "../../protocol/hosted-agents.ts";
import type { Forked } from "../../protocol/operations/threads.ts";
import { mention } from "../../protocol/phrases.ts";
import type {
  Author,
  OperationRecord,
  Reversal,
  ThreadRecord,
  ThreadSettings,
} from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { type Context, requireAgent, requireSandbox, stubNeedsOwnAgent } from "../../workspace/context.ts";
import type { LockedFolder, SavedWork } from "../../workspace/locked-folder.ts";
import { arrival, isVisiting, returnPoint } from "../../workspace/position.ts";
import { chooseName, newCapture, newId, newOperation, requireFreeName } from "../../workspace/records.ts";
import { requireConfinement } from "../../workspace/sandboxes.ts";
import { moveFolder, requireFolder } from "../navigation/move-folder.ts";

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
  requireAgent(context, request.agent, request.mode === "stub");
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
  { name, alternativeOf, agent, model, instructions, knowledge }: ForkRequest,
  prepared: ThreadSettings,
): ThreadRecord {
  const settings = { agent, model, instructions, knowledge, pinnedAt, ...prepared };
  return newFork(workspace.history, source, { author: client.author, name, alternativeOf, settings });
}

function logEntry({ logAs }: ForkRequest, thread: ThreadRecord, reversal: Reversal): OperationRecord {
  return newOperation(logAs?.name ?? "fork", logAs?.summary ?? `fork ${thread.name}`, reversal);
}

export interface ForkDetails {
  author: Author;
  name?: string;
  /** The turn that the fork is another version of. */
  alternativeOf?: string;
  settings?: ThreadSettings;
}

/** The record of a fork of `source.thread` at `source.capture`. It logs nothing. */
export function newFork(history: History, source: ThreadCapture, details: ForkDetails): ThreadRecord {
  const { author, name, alternativeOf, settings } = details;
  const { thread, capture } = source;
  // Choices that its parent has not pinned by a turn yet would otherwise be lost.
  const parents = agentOf(history, thread).name;
  const keepsAgent = (settings?.agent ?? parents) === parents;
  const unpinned =
    thread.turns === 0 && keepsAgent
      ? { model: thread.settings.model, instructions: thread.settings.instructions }
      : {};
  const agent = settings?.agent ?? (parents === OWN_AGENT ? undefined : parents);
  const stub = settings?.stub ?? thread.settings.stub;
  if (stub && (agent ?? OWN_AGENT) !== OWN_AGENT) throw stubNeedsOwnAgent();
  const chosen = Object.entries(settings ?? {}).filter(([, value]) => value !== undefined);
  return {
    type: "thread",
    id: newId(),
    name: chooseName(history, name, alternativeOf ? "alternative" : "fork"),
    time: Date.now(),
    author,
    base: capture.id,
    root: thread.root,
    parent: thread.id,
    alternativeOf,
    settings: { ...unpinned, agent, stub, ...Object.fromEntries(chosen) },
  };
}

/** What a fork from `target` leaves from. Without a target that is now. */
export function forkSource(
  history: History,
  target: Target | undefined,
  parent: Thread | undefined,
): ThreadCapture {
  const { current } = history;
  const place = ((): ThreadCapture => {
    if (!target) return { thread: current, capture: history.present ?? tipOf(history, current) };
    if (target.type === "thread") return { thread: target.thread, capture: tipOf(history, target.thread) };
    if (target.seenFrom) return { thread: target.seenFrom, capture: target.capture };
    // The capture that a new thread began from also ends another thread's conversation, which is not meant.
    const beganHere = hangsFrom(history, target.capture).id === current.root;
    return { thread: beganHere ? current : homeOf(history, target.capture), capture: target.capture };
  })();
  if (!parent) return place;
  if (isOnTimeline(history, parent, hangsFrom(history, place.capture))) return { ...place, thread: parent };
  throw new Failure(
    "invalid_argument",
    `${mention(place.capture)} is not on "${parent.name}".`,
    "Leave out the parent, or pick one of its captures.",
  );
}

/** Refuses a mode that a fork of `parent` cannot have. */
export function requireMode(
  parent: Thread,
  { mode, sandbox }: Pick<Parsed<"fork">, "mode" | "sandbox">,
): void {
  if (mode === "live" && parent.settings.stub) {
    const message = `"${parent.name}" is a stub thread, and its forks stay stubbed.`;
    throw new Failure("invalid_argument", message, "Leave out the mode, or fork the thread that it replays.");
  }
  if (mode === "stub" && sandbox === "workspace") {
    const message = "A stub fork runs confined, which it cannot do in the workspace.";
    throw new Failure("egress_policy_unsupported", message, "Leave out the sandbox, or choose scratch.");
  }
}

/**
 * Makes sure, before anything is logged, that a fork will be able to run on `files` in a scratch sandbox.
 * They are then ready in the pool. Returns the fork's settings.
 */
export async function prepareScratchFork(
  { workspace, client }: Context,
  source: ThreadCapture,
  files: Snapshot,
  mode: Parsed<"fork">["mode"],
): Promise<Pick<ThreadSettings, "sandbox" | "stub">> {
  requireSandbox(client, "scratch");
  const from = hangsFrom(workspace.history, source.capture).id;
  const recorded = mode === "stub" ? { from, to: source.thread.head ?? from } : undefined;
  const stub = source.thread.settings.stub ?? recorded;
  if (stub) await requireConfinement(workspace);
  await workspace.scratch.warm(files);
  return { sandbox: "scratch", stub };
}
