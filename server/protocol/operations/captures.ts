import { z } from "zod";
import type { CheckResult } from "../comparison.ts";
import { limits } from "../limits.ts";
import { answers, operation } from "../operation.ts";
import { labelParam, latestParam, patchParam, pathParam, targetParam, threadParam } from "../params.ts";
import type { CaptureKind, EventRecord, MessageKind, ThreadStatus } from "../records.ts";
import type { FileChange, SkippedPath } from "../snapshot.ts";
import type { CaptureInfo, ThreadInfo, Warning } from "../views.ts";

export const captureOperations = {
  status: operation({
    summary: "Say where the folder is, and what needs attention.",
    effect: "reads",
    params: {},
    value: answers<Status>(),
    cli: { verb: "status" },
    mcp: true,
  }),
  capture: operation({
    summary: "Capture the folder as it is now.",
    effect: "adds",
    params: { label: labelParam.describe("a few words to find it by").optional() },
    value: answers<Captured>(),
    cli: { verb: "capture", flags: { label: "-m, --label" } },
    mcp: true,
  }),
  timeline: operation({
    summary: "List a thread's captures, prompts, answers and tool calls, oldest first.",
    effect: "reads",
    params: { thread: threadParam.optional() },
    value: answers<TimelineEntry[]>(),
    cli: { verb: "timeline", arguments: ["thread"] },
    mcp: true,
  }),
  forkPoints: operation({
    summary: "List a thread's captures, oldest first, with the forks that left from each.",
    effect: "reads",
    params: {
      thread: threadParam.optional(),
      limit: latestParam.optional(),
    },
    value: answers<ForkPoint[]>(),
    cli: { verb: "fork-points", arguments: ["thread"] },
  }),
  graph: operation({
    summary: "Give the graph of all captures and threads.",
    effect: "reads",
    params: {},
    value: answers<Graph>(),
    cli: { verb: "graph" },
  }),
  show: operation({
    summary: "Show a capture or a thread's tip: who made it, what it changed and what it left out.",
    effect: "reads",
    params: {
      target: targetParam.describe("a thread, a capture or a git commit").optional(),
      patch: patchParam.optional(),
    },
    value: answers<Shown>(),
    cli: { verb: "show", arguments: ["target"], flags: { patch: "-p, --patch" } },
    mcp: true,
  }),
  diff: operation({
    summary: "List what a turn or a thread changed, what differs between two, or the pending edits.",
    effect: "reads",
    params: {
      from: targetParam
        .describe("alone: a turn or a thread, for what it changed; with none, the pending edits")
        .optional(),
      to: targetParam.optional(),
      paths: z.array(pathParam).describe("only this file or folder").optional(),
      patch: patchParam.optional(),
    },
    value: answers<Diff>(),
    cli: {
      verb: "diff",
      arguments: ["from", "to"],
      pathsLast: true,
      flags: { patch: "-p, --patch", paths: "--path" },
    },
    mcp: true,
  }),
  file: operation({
    summary: "Read one file as a capture holds it.",
    effect: "reads",
    params: { target: targetParam, path: pathParam },
    value: answers<CapturedFile>(),
    cli: { verb: "cat", arguments: ["target", "path"] },
    mcp: true,
  }),
  recover: operation({
    summary: "List the automatic captures of saved edits, latest first, with the files that each changed.",
    effect: "reads",
    params: {
      path: pathParam.describe("only this file or folder").optional(),
      limit: latestParam.optional(),
    },
    value: answers<AutoCapture[]>(),
    cli: { verb: "recover", arguments: ["path"] },
  }),
  filesSaved: operation({
    summary:
      "Say that an editor has changed files, so that they are captured soon where there is no watcher.",
    effect: "reads",
    params: {
      typed: z
        .object({ path: pathParam, hash: z.string().max(limits.name) })
        .describe(
          "a file that the person saved, and the SHA-256 of its text in hex; during a turn it is captured as theirs",
        )
        .optional(),
    },
    value: answers<null>(),
  }),
  release: operation({
    summary: "Stop protecting a path that was once ignored, so that captures take it in.",
    effect: "adds",
    params: { path: pathParam },
    value: answers<{ released: string[] }>(),
    cli: { verb: "release", arguments: ["path"] },
  }),
};

export interface Status {
  root: string;
  /** The store's directory. */
  store: string;
  /** The current thread's name. */
  thread: string;
  threadId: string;
  threadStatus: ThreadStatus;
  /** Null until the first capture. */
  capture: string | null;
  visiting: boolean;
  /** How many files differ from that capture. Null when automatic captures are off, or finding out takes too long. */
  pending: number | null;
  /** Paths that stay out of captures because they were ignored before a goto or a turn, or were purged. */
  protected: string[];
  /** How changes are found, and why when it is by a full scan. */
  watching: { mode: "watch" | "scan"; reason?: string };
  /** `external` marks another agent's turn, which Forkpoint can close and not stop. */
  running: { thread: string; turn: string; sandbox: "workspace" | "scratch"; external?: true }[];
  /** The captures that are being checked, or wait for the standing check. */
  checking: string[];
  /** What undo and redo would do. */
  undo: string | null;
  redo: string | null;
  warnings: Warning[];
  host: { pid: number; version: string };
}

export interface Captured {
  /** Set on a first capture in a subfolder of a repository. */
  notice?: string;
  id: string;
  /** False when nothing was new, and `id` is the present capture. */
  created: boolean;
  changed: number;
  skipped: SkippedPath[];
}

export interface AutoCapture {
  id: string;
  time: number;
  /** The capture that `files` are compared with, which holds the deleted ones. */
  before: string | null;
  files: FileChange[];
}

export interface TimelineEntry
  extends Pick<EventRecord, "id" | "thread" | "time" | "author" | "label" | "turn"> {
  kind: CaptureKind | MessageKind;
  forkPoint: boolean;
  /** For a capture, how many files it changed. */
  changed?: number;
}

export interface ForkPoint extends CaptureInfo {
  /** On the capture that ends a turn: that turn's number on this thread. */
  number?: number;
  /** The threads that go on from here. */
  forks: Pick<ThreadInfo, "id" | "name" | "status" | "parent" | "alternativeOf">[];
  /** Captures made while visiting this one, oldest first. */
  side: CaptureInfo[];
}

export interface Graph {
  /** Oldest first. */
  captures: CaptureInfo[];
  threads: ThreadInfo[];
  /** The capture that the folder is at. */
  position: string | null;
}

export interface Shown {
  capture: CaptureInfo;
  /** The thread that was asked for, or else the one that the capture is on or hangs from. */
  thread: ThreadInfo;
  /** The latest check of its files. */
  check?: CheckResult;
  /** The capture that `files` are compared with: for a turn, the one that it started from. */
  before: string | null;
  files: Diff["files"];
  skipped: SkippedPath[];
}

export interface Diff {
  /** The ids of the two captures. */
  from: string;
  to: string;
  files: (FileChange & { patch?: string })[];
  /** Paths that `from` has and `to` left out. Nobody deleted them, so they are not among `files`. */
  skipped: SkippedPath[];
}

export interface CapturedFile {
  /** Its bytes; for a link, its target. */
  base64: string;
  type: "file" | "executable" | "symlink";
}
