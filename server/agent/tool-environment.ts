import type { ApprovalRule, Diagnostic, Question } from "../protocol/caller.ts";
import type { Message, ToolCall, ToolResult } from "../protocol/conversation.ts";
import type { NoteRevision } from "../protocol/records.ts";
import type { SkipReason } from "../protocol/snapshot.ts";
import type { ImageStore } from "./images.ts";
import type { Fetch } from "./network.ts";

/** All that the agent's tools can reach. The agent knows nothing of threads, captures or the store. */
export interface ToolEnvironment {
  sandbox: ToolFiles;
  notes: Notes;
  images: ImageStore;
  /** The messages that a summary has replaced. Reading them costs as much as the thread is long. */
  earlierMessages(): Promise<readonly Message[]>;
  search: Search;
  /** Set on a stub thread, where no external operation may go live. */
  stubs?: Stubs;
  fetch: Fetch;
  /** Calls a tool of one of the person's MCP servers. Undefined when none of them has it. */
  mcp(name: string): McpCall | undefined;
  approve(request: ApprovalRequest): Promise<"allowed" | "denied" | "nobody">;
  /** Undefined when no editor shows these files. */
  diagnostics(path: string | undefined): Promise<Diagnostic[] | undefined>;
  /** Has a thread start where this batch of calls ends, and returns its name. */
  fork(name: string | undefined): string;
}

/** Where a thread's files are while its turn runs. */
export interface ToolFiles {
  /** The real path of the directory that holds the files. The model is never shown it. */
  root: string;
  /** The folder's own path, at which commands see the files. */
  folder: string;
  /** Commands reach nothing outside, so only those that ask for the network need approval. */
  confined: boolean;
  /** The directory to read `path` under: `root`, unless it lies in dependencies lent from elsewhere. */
  readRoot(path: string): string;
  /** The paths that a capture would hold now. */
  files(): Promise<string[]>;
  leftOut(path: string): Promise<SkipReason | undefined>;
  /** Whether an editor holds text for it that could not be saved. */
  hasUnsavedText(path: string): boolean;
  /** Hides the secrets in a text. Call it before cutting the text short. */
  hide(text: string): string;
  /** Where a file's next contents wait for their rename, out of any capture's sight. */
  temporaryFor(path: string): string;
  /** Sees to it that a capture holds a file's present bytes, before they are replaced. `isOwnWork`: this step wrote them. */
  preserve(path: string, bytes: Uint8Array, isOwnWork: boolean): Promise<void>;
  /** Resolves once the whole process tree has ended, also on a timeout or a cancel. */
  run(command: Command): Promise<CommandResult>;
}

export interface Command {
  command: string;
  network: boolean;
  timeoutMs: number;
  signal: AbortSignal;
  onOutput(text: string): void;
}

export interface CommandResult {
  ended: "exited" | "timeout" | "cancelled";
  exitCode: number | null;
  output: string;
}

export interface Notes {
  /** The open notes of a file, anchored against its present text. */
  inFile(path: string): Promise<FileNote[]>;
  /** Adds a note by the agent, and returns it as it was anchored. */
  add(note: Pick<NoteRevision, "text" | "kind"> & { path: string; line?: number }): Promise<FileNote>;
}

export interface FileNote extends Pick<NoteRevision, "revision" | "text" | "kind" | "author"> {
  path: string;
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
  /** A document's path, or a thread with its status. */
  source: string;
  text: string;
}

export interface Stubs {
  /** The recorded result, with `stub` set. Throws `unmatched_external_op` when there is none. */
  answer(call: ToolCall): Promise<ToolResult>;
}

export type McpCall = (args: Record<string, unknown>, signal: AbortSignal) => Promise<McpResult>;

export interface McpResult extends Pick<ToolResult, "status" | "output"> {
  images?: Buffer[];
}

export interface ApprovalRequest extends Omit<Question, "id" | "thread"> {
  /** Whether the person's saved rules settle it. */
  allowedBy(rules: readonly ApprovalRule[]): boolean;
}
