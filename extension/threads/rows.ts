import type { AttemptStatus } from "../../server/protocol/comparison.ts";
import type { ForkPoint } from "../../server/protocol/operations/captures.ts";
import type { Owner } from "../../server/protocol/operations/sharing.ts";
import { joined, oneLine, threadTitle } from "../../server/protocol/phrases.ts";
import type { FileChange } from "../../server/protocol/snapshot.ts";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";
import type { Target } from "../folders/selection.ts";
import type { Entry } from "./arrange.ts";

/** A row of the Threads tree. Each is also the target of the commands that it offers. */
export type Row =
  | FolderRow
  | EarlierRow
  | WaysRow
  | InheritedRow
  | OwnerRow
  | ThreadRow
  | CaptureRow
  | FileRow
  | LinkRow
  | MoreRow;

export interface Placed extends Target {
  /** The same for as long as the row means the same, so that it stays open and selected. */
  id: string;
  parent?: Row;
}

export interface FolderRow extends Placed {
  type: "folder";
}

/** Holds the threads that are finished, or that nobody has touched for long. */
export interface EarlierRow extends Placed {
  type: "earlier";
  entries: Entry[];
}

/** The ways that were tried together. As a target, it is the first of them. */
export interface WaysRow extends Placed {
  type: "ways";
  ways: Entry;
}

/** Holds what a fork has of its parent's past. */
export interface InheritedRow extends Placed {
  type: "inherited";
  thread: string;
  groups: CaptureGroup[];
  /** The row of the thread, if there are captures before these. */
  more?: Placed;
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
  info: CaptureInfo & Pick<ForkPoint, "number">;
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

/** Why it was dropped, or else whichever of its name and its title it is not shown under. */
export function threadSummary(thread: ThreadInfo): string {
  const { status, reason, title, name } = thread;
  if (status === "abandoned") return reason ? `abandoned: ${oneLine(reason)}` : "abandoned";
  return joined(
    status === "shipped" && "shipped",
    threadTitle(thread) === name ? oneLine(title ?? "") : name,
  );
}

export function holds({ info, inner }: CaptureGroup, capture: string | null | undefined): boolean {
  return info.id === capture || inner.some((group) => holds(group, capture));
}
