import type { SymbolChange } from "./notes.ts";
import type { CheckRecord, TurnOutcome, Usage } from "./records.ts";
import type { FileChange, SkippedPath } from "./snapshot.ts";
import type { CaptureInfo, ThreadInfo } from "./views.ts";

/** Threads side by side. */
export interface Comparison {
  /** Their common fork point. */
  base: CaptureInfo;
  threads: ComparedThread[];
}

/** What one thread did since the common fork point. What git changed is left out. */
export interface ComparedThread {
  thread: ThreadInfo;
  /** The title of its agent, unless that is our own. */
  agent?: string;
  model?: string;
  instructions?: string;
  turns: ComparedTurn[];
  files: FileChange[];
  lines: { added: number; removed: number };
  symbols: SymbolChange[];
  /** Where git moved on the way: the captures between which each file's own change lies. */
  spans: Span[];
  /** Left-out files that it made in a scratch sandbox. A goto does not bring them. */
  leftOut: SkippedPath[];
  /** The latest check of its present files. */
  check?: CheckResult;
  usage: Usage;
  /** The time that its turns took. */
  durationMs: number;
  /** Set while it is one of several ways being tried, and afterwards until its next turn or the host's end. */
  attempt?: AttemptStatus;
  /** On a stub thread. */
  stubs?: StubReport;
}

export interface Span {
  path: string;
  from: string;
  to: string;
}

export interface ComparedTurn {
  id: string;
  prompt: string;
  /** The last thing that the agent said. */
  answer: string;
  /** Missing while it runs. */
  outcome?: TurnOutcome;
}

export interface CheckResult
  extends Pick<CheckRecord, "capture" | "time" | "command" | "exitCode" | "durationMs"> {
  output: string;
}

/** Where one of several ways stands. */
export interface AttemptStatus {
  /** The fork's id. */
  thread: string;
  state: "queued" | "running" | "checking" | "completed" | "cancelled" | "failed";
  /** Whether the check command passed, once it has run. */
  passed?: boolean;
  /** Why it failed. */
  error?: TurnOutcome["error"];
}

/** The recorded external operations of a stub thread, in the order in which they were recorded. */
export interface StubReport {
  used: RecordedCall[];
  left: RecordedCall[];
}

export interface RecordedCall {
  /** The recorded tool message. */
  id: string;
  tool: string;
  /** Canonical JSON. */
  arguments: string;
}

export function isUnderway({ state }: AttemptStatus): boolean {
  return state === "queued" || state === "running" || state === "checking";
}
