/** Builders of records. None of them logs anything. */

import { randomBytes } from "node:crypto";
import {
  countDifferences,
  countDifferencesNow,
  differences,
  eachDifference,
  readableDespiteLosses,
} from "../files/differences.ts";
import { fileAt } from "../files/trees.ts";
import type { History } from "../history/history.ts";
import { runsOf, turnUpTo } from "../history/lineage.ts";
import { knowledgeOf } from "../history/lookup.ts";
import type { Thread } from "../history/thread.ts";
import { Failure } from "../protocol/errors.ts";
import type {
  Author,
  CaptureRecord,
  EventRecord,
  OperationRecord,
  Reversal,
  StatusRecord,
  ThreadRecord,
  ThreadStatus,
} from "../protocol/records.ts";
import type { Snapshot } from "../protocol/snapshot.ts";
import { unlessLost } from "../store/lost.ts";
import type { Workspace } from "./workspace.ts";

export const person: Author = { type: "person" };

/** What the maker of a capture says about it. The rest follows from where it is made. */
export type CaptureDetails = Pick<CaptureRecord, "kind" | "author"> &
  Partial<
    Pick<
      CaptureRecord,
      | "label"
      | "turn"
      | "outcome"
      | "git"
      | "notes"
      | "notesFrom"
      | "restoredFrom"
      | "undone"
      | "knowledge"
      | "conflicted"
      | "previous"
      | "paths"
    >
  >;

export function newId(): string {
  return randomBytes(12).toString("hex");
}

/** A capture under `parent`. It inherits the git HEAD and the knowledge of the capture before, unless told. */
export function newCapture(
  { history, objects, turns }: Workspace,
  at: { thread: string | null; parent: string | null },
  { tree, manifest }: Snapshot,
  details: CaptureDetails,
): CaptureRecord {
  const parent = history.event(at.parent);
  const before = captureAt(history, parent);
  const thread = history.thread(at.thread);
  const readable = readableDespiteLosses(objects);
  const changedSince = (start: CaptureRecord | undefined): number =>
    countDifferencesNow(readable, start, { tree, manifest });
  const opening =
    details.kind === "turn" && parent?.turn === details.turn && parent && turnUpTo(history, parent)[0];
  const changed = changedSince(before);
  const awaitsReview = changed > 0 && (details.kind === "step" || details.kind === "turn");
  // A turn that is ended by a later host is not running, and nobody saw who made its last changes.
  const { named } = turns.onThread(at.thread ?? "") ?? { named: new Set<string>() };
  const isChanged = (path: string): boolean =>
    fileAt(readable, tree, path)?.id !== (before && fileAt(readable, before.tree, path)?.id);
  return {
    type: "capture",
    id: newId(),
    parent: at.parent,
    thread: at.thread,
    time: Date.now(),
    tree,
    manifest,
    changed,
    review: awaitsReview ? { named: named && [...named].filter(isChanged) } : undefined,
    changedInTurn: opening
      ? details.outcome?.mixed
        ? ownPaths(history, readable, parent, { tree, manifest }).size
        : changedSince(history.captureBefore(opening))
      : undefined,
    git: before?.git,
    knowledge: thread ? knowledgeOf(history, thread) : before?.knowledge,
    ...details,
  };
}

/**
 * Counts what a capture of `files` after `parent` would. A record is built in one tick, so wherever many files may
 * differ, this comes first and lets the host answer meanwhile.
 */
export async function countAhead(
  { history, objects }: Workspace,
  parent: EventRecord | undefined,
  files: Snapshot,
): Promise<void> {
  const before = captureAt(history, parent);
  const opening = parent && turnUpTo(history, parent)[0];
  for (const start of opening ? [before, history.captureBefore(opening)] : [before])
    await unlessLost(() => countDifferences(objects, start, files));
}

/** The paths that a turn's own steps changed, up to an event of it and the files that follow that event. */
export function ownPaths(
  history: History,
  objects: Parameters<typeof differences>[0],
  event: EventRecord,
  files: Snapshot,
): Set<string> {
  const steps = turnUpTo(history, event).filter((each): each is CaptureRecord => each.kind === "step");
  const last = captureAt(history, event);
  const changes = [
    ...steps.flatMap((step) => [...eachDifference(objects, history.captureBefore(step), step)]),
    ...eachDifference(objects, last, files),
  ];
  return new Set(changes.map(({ path }) => path));
}

/** The event if it is a capture, and else the nearest one above it. */
function captureAt(history: History, event: EventRecord | undefined): CaptureRecord | undefined {
  return event?.type === "message" ? history.captureBefore(event) : event;
}

/** A capture at the end of a thread. */
export function nextCapture(
  workspace: Workspace,
  thread: Thread,
  snapshot: Snapshot,
  details: CaptureDetails,
): CaptureRecord {
  return newCapture(workspace, { thread: thread.id, parent: thread.head }, snapshot, details);
}

/** The record of a thread with the files and notes of `start`, and an empty conversation. */
export function freshThread(
  start: CaptureRecord,
  details: Pick<ThreadRecord, "name" | "author" | "settings">,
): ThreadRecord {
  return {
    type: "thread",
    id: newId(),
    time: Date.now(),
    base: start.id,
    root: start.id,
    parent: null,
    ...details,
  };
}

export function newStatus(
  thread: string,
  author: Author,
  status: ThreadStatus,
  reason?: string,
): StatusRecord {
  return { type: "status", thread, time: Date.now(), author, status, reason };
}

/** An entry of the operation log. `summary` reads well after "Undo". */
export function newOperation(name: string, summary: string, reversal: Reversal | null): OperationRecord {
  return { type: "operation", id: newId(), time: Date.now(), name, summary, reversal };
}

/** The name that was asked for if it is free, or else the first like `fork-3` that no thread ever had. */
export function chooseName(history: History, wanted: string | undefined, stem: string): string {
  if (wanted !== undefined) return requireFreeName(history, wanted);
  let number = 1;
  while (history.knowsName(`${stem}-${number}`)) number++;
  return `${stem}-${number}`;
}

export function requireFreeName(history: History, name: string): string {
  const holder = history.threadNamed(name);
  if (!holder) return name;
  throw new Failure(
    "invalid_argument",
    `There is already ${holder.status === "abandoned" ? "an abandoned" : "a"} thread named "${name}".`,
    "Choose another name, or rename that thread.",
  );
}

/** The paths that some captures changed, sorted. */
export async function pathsChangedBy(
  { history, objects }: Workspace,
  captures: CaptureRecord[],
): Promise<string[]> {
  const paths = new Set<string>();
  for (const { before, after } of runsOf(history, captures))
    for (const { path } of (await differences(objects, before, after)).changes) paths.add(path);
  return [...paths].sort();
}
