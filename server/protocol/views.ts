/** What operations say about captures and threads. */
import type { CaptureRecord, CheckRecord, ThreadRecord, ThreadStatus, TurnOutcome } from "./records.ts";
import type { FileChange, SkippedPath } from "./snapshot.ts";

export interface CaptureInfo
  extends Pick<
    CaptureRecord,
    "id" | "kind" | "thread" | "time" | "author" | "label" | "turn" | "outcome" | "git"
  > {
  /** How many files it changed. A turn counts those of its steps. */
  changed: number;
  /** The capture before it. */
  parent: string | null;
  check?: Verdict;
}

/** Whether a capture holds what the person changed by hand. */
export function isOwnEdit({
  kind,
  author,
  changed,
}: Pick<CaptureInfo, "kind" | "author" | "changed">): boolean {
  return (kind === "edits" || kind === "manual") && author.type === "person" && changed > 0;
}

/** How the latest check of some files ended. The exit code is null if it timed out. */
export type Verdict = Pick<CheckRecord, "command" | "exitCode">;

export interface ThreadInfo
  extends Pick<
    ThreadRecord,
    "id" | "name" | "author" | "base" | "parent" | "alternativeOf" | "owner" | "fetched" | "settings"
  > {
  status: ThreadStatus;
  reason?: string;
  current: boolean;
  /** An alternative that lists leave out unless all are asked for. */
  folded: boolean;
  /** Its latest capture; null until the workspace's first. */
  tip: string | null;
  created: number;
  updated: number;
  /** The one that it was given, else its own first prompt, else its own first label. */
  title?: string;
  retitled?: true;
  /** Why it was last dropped, if it has been reopened since. */
  formerReason?: string;
  /** The agent that last answered on it. */
  agent?: ThreadRecord["author"];
  /** How its own last turn ended, if that turn is its tip. */
  ended?: TurnOutcome["status"];
  /** Where its turn runs, while one does. */
  running?: "workspace" | "scratch";
  /** Its turn waits for an approval. */
  asking?: true;
  /** Of the files at its tip. */
  check?: Verdict;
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
  /** Those of `status` that are about these files. */
  warnings?: Warning[];
}

export interface Warning {
  /** Stable, for programs: `store_damaged`, `git_moved`. */
  code: string;
  message: string;
  hint?: string;
}
