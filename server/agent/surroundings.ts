import type { ApprovalRule, Diagnostic } from "../protocol/caller.ts";
import type { ToolCall, ToolResult } from "../protocol/conversation.ts";
import type { NoteRevision } from "../protocol/records.ts";
import type { SkipReason } from "../protocol/snapshot.ts";

/** All that the agent's tools can reach. The agent knows nothing of threads, captures or the store. */
export interface Surroundings {
  sandbox: Sandbox;
  notes: Notes;
  search: Search;
  /** Set on a stub thread, where no external operation may go live. */
  stubs?: Stubs;
  approve(request: ApprovalRequest): Promise<"allowed" | "denied" | "nobody">;
  /** Undefined when no editor is there to ask. */
  diagnostics(path: string | undefined): Promise<Diagnostic[] | undefined>;
  /** Starts a thread from the present state, and leaves the folder and the turn where they are. */
  fork(name: string | undefined): Promise<{ name: string }>;
}

/** Where a thread's files are while its turn runs. */
export interface Sandbox {
  /** The real path of the directory that holds the files. */
  root: string;
  /** Commands have no network unless they ask for it and cannot write outside, so they need no approval. */
  confined: boolean;
  /** The paths that a capture would hold now. */
  files(): Promise<string[]>;
  leftOut(path: string): Promise<SkipReason | undefined>;
  /** Resolves once the whole process tree has ended, also on a timeout or a cancel. */
  run(command: Command): Promise<CommandEnd>;
}

export interface Command {
  command: string;
  network: boolean;
  env: Record<string, string>;
  timeoutMs: number;
  signal: AbortSignal;
  /** Standard output and standard error, as they come. */
  onOutput(text: string): void;
}

export interface CommandEnd {
  /** Null when it was stopped. */
  exitCode: number | null;
  timedOut: boolean;
}

export interface Notes {
  /** The open notes of a file, anchored against its present text. */
  inFile(path: string): Promise<FileNote[]>;
  /** Adds a note by the agent, and returns the name of the symbol that it landed on, if any. */
  add(
    note: Pick<NoteRevision, "text" | "kind"> & { path: string; line?: number },
  ): Promise<string | undefined>;
}

export interface FileNote extends Pick<NoteRevision, "revision" | "text" | "kind" | "author"> {
  /** The name of the thread that it was written on. */
  origin: string;
  /** Missing for a note on the whole file. */
  symbol?: { name: string; startLine: number; endLine: number };
}

export interface Search {
  knowledge(query: string): Promise<SearchHit[]>;
  history(query: string): Promise<SearchHit[]>;
}

export interface SearchHit {
  /** A document's path, or a thread with its status and reason. */
  source: string;
  text: string;
}

export interface Stubs {
  /** The recorded result, with `stub` set. Throws `unmatched_external_op` when there is none. */
  answer(call: ToolCall): Promise<ToolResult>;
}

export interface ApprovalRequest {
  call: string;
  title: string;
  subject: string;
  /** What "always allow" would add. */
  rules: ApprovalRule[];
  /** Whether the person's saved rules settle it. */
  allowedBy(rules: ApprovalRule[]): boolean;
}
