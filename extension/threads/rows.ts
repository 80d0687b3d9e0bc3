import type { AttemptStatus } from "../../server/protocol/comparison.ts";
import type { ForkPoint } from "../../server/protocol/operations/captures.ts";
import type { Owner } from "../../server/protocol/operations/sharing.ts";
import { joined, oneLine } from "../../server/protocol/phrases.ts";
import type { FileChange } from "../../server/protocol/snapshot.ts";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";
import type { Target } from "../folders/selection.ts";

/** A row of the Threads tree. Each is also the target of the commands that it offers. */
export type Row = FolderRow | IdleRow | OwnerRow | ThreadRow | CaptureRow | FileRow | LinkRow | MoreRow;

export interface Placed extends Target {
  /** The same for as long as the row means the same, so that it stays open and selected. */
  id: string;
  parent?: Row;
}

export interface FolderRow extends Placed {
  type: "folder";
}

/** Holds the threads that nobody has touched for long. */
export interface IdleRow extends Placed {
  type: "idle";
  threads: ThreadInfo[];
}

/** Holds the threads of another worktree, or of a teammate. */
export interface OwnerRow extends Placed {
  type: "owner";
  owner: Owner;
}

export interface ThreadRow extends Placed {
  type: "thread";
  thread: string;
  info: ThreadInfo;
  attempt?: AttemptStatus;
}

export interface CaptureRow extends Placed, CaptureGroup {
  type: "capture";
  thread: string;
  capture: string;
}

/** A file that its capture changed. */
export interface FileRow extends Placed, FileChange {
  type: "file";
  path: string;
}

/** Leads to a thread that goes on from a capture, or that holds another version of its turn. */
export interface LinkRow extends Placed {
  type: "link";
  thread: string;
  info: ThreadInfo;
}

/** Stands for the next page of the list that `list` names. */
export interface MoreRow extends Placed {
  type: "more";
  list: string;
  label: string;
}

/** A capture with what folds under it. */
export interface CaptureGroup {
  info: CaptureInfo;
  forks: ForkPoint["forks"];
  /** The captures inside its turn, and those made while visiting it. Latest first. */
  inner: CaptureGroup[];
}

/** Folds each ended turn's steps under that turn. It takes captures oldest first and gives them latest first. */
export function groupCaptures(points: ForkPoint[], position: string | null): CaptureGroup[] {
  const groups: CaptureGroup[] = [];
  // A turn's only step has the turn's own files.
  const saysNothingMore = ({ info, forks, inner }: CaptureGroup): boolean =>
    info.kind === "step" && info.id !== position && forks.length + inner.length === 0;
  const turns = new Map<string | undefined, CaptureGroup>();
  for (const point of points.toReversed()) {
    const side = point.side.toReversed().map((info) => ({ info, forks: [], inner: [] }));
    const group: CaptureGroup = { info: point, forks: point.forks, inner: side };
    (turns.get(point.turn)?.inner ?? groups).push(group);
    if (point.kind === "turn" && point.turn !== undefined) turns.set(point.turn, group);
  }
  for (const turn of turns.values())
    if (turn.inner.length === 1 && turn.inner.every(saysNothingMore)) turn.inner = [];
  return groups;
}

/** Whether lists show a thread unasked. */
export function isListed({ current, status, folded }: ThreadInfo): boolean {
  return current || (status !== "abandoned" && !folded);
}

/** Why it was dropped, or else what it is about. */
export function threadSummary({ status, reason, title }: ThreadInfo): string {
  if (status === "abandoned") return reason ? `abandoned: ${oneLine(reason)}` : "abandoned";
  return joined(status === "shipped" && "shipped", oneLine(title ?? ""));
}
