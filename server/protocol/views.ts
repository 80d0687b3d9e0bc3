import type { CaptureRecord, ThreadRecord, ThreadStatus, TurnOutcome } from "./records.ts";
import type { FileChange, SkippedPath } from "./snapshot.ts";

/** What operations say about captures and threads. */

export interface CaptureInfo
  extends Pick<
    CaptureRecord,
    "id" | "kind" | "thread" | "time" | "author" | "label" | "turn" | "outcome" | "git"
  > {
  /** How many files it changed. A turn counts those of its steps. */
  changed: number;
  /** The capture before it. */
  parent: string | null;
}

export interface ThreadInfo
  extends Pick<ThreadRecord, "id" | "name" | "author" | "base" | "parent" | "alternativeOf" | "settings"> {
  status: ThreadStatus;
  reason?: string;
  current: boolean;
  /** An alternative that lists leave out unless all are asked for. */
  folded: boolean;
  /** Its latest capture; null until the workspace's first. */
  tip: string | null;
  created: number;
  updated: number;
  /** Its own first prompt, or else its own first label. */
  title?: string;
  /** The agent that last answered on it. */
  agent?: ThreadRecord["author"];
  /** How its own last turn ended, if that turn is its tip. */
  ended?: TurnOutcome["status"];
  /** Where its turn runs, while one does. */
  running?: "workspace" | "scratch";
}

/** What an operation did to the folder. */
export interface Arrival {
  /** The name of the thread that the folder is on now. */
  thread: string;
  capture: string;
  visiting: boolean;
  /** The capture that was made of pending edits. */
  saved: string | null;
  changes: FileChange[];
  /** Paths that were left as they were. */
  kept: SkippedPath[];
  /** After a carry: the paths that both the thread and git changed, and that could not be merged. */
  conflicts?: string[];
  /** What a person should know about where the folder now is. */
  notice?: string;
}

export interface Warning {
  /** Stable, for programs: `store_damaged`, `git_moved`. */
  code: string;
  message: string;
  hint?: string;
}

/** Ids are shown by their first characters, which every operation accepts. */
export function shortId(id: string): string {
  return id.slice(0, 8);
}

/** A capture in a few words: its label, or else what kind it is. */
export function captureTitle({ kind, label }: Pick<CaptureInfo, "kind" | "label">): string {
  return label?.trim().split(/\r?\n/, 1)[0] || kindTitles[kind];
}

/** A capture as a sentence names it: `"Add a login form" (3fa9c1d2)`. */
export function mention(capture: Pick<CaptureInfo, "id" | "kind" | "label">): string {
  const title = captureTitle(capture);
  return `"${title.length > 50 ? `${title.slice(0, 49).trimEnd()}…` : title}" (${shortId(capture.id)})`;
}

const kindTitles: Record<CaptureInfo["kind"], string> = {
  start: "Start",
  manual: "Capture",
  edits: "Your edits",
  unsaved: "Unsaved text",
  step: "Step",
  turn: "Turn",
  note: "Note",
  restore: "Restore",
  revert: "Revert",
  carry: "Carried files",
  git: "Git moved",
};
