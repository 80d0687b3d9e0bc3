import type { AgentName } from "./agents.ts";
import type { ErrorValue } from "./errors.ts";
import type { ObjectId, Snapshot } from "./snapshot.ts";

/**
 * What the log holds. These shapes are the store format: a field may be added, never changed or removed.
 * Ids are random, and times are milliseconds since 1970.
 */
export type LogRecord = HistoryRecord | JournalRecord;

/** What happened. It would mean the same on another machine. */
export type HistoryRecord =
  | CaptureRecord
  | MessageRecord
  | ThreadRecord
  | RenameRecord
  | StatusRecord
  | KnowledgeRecord
  | CheckRecord
  | KeepRecord
  | SessionRecord
  | PurgeRecord;

/** What this folder did with that history. */
export type JournalRecord =
  PositionRecord | IntentRecord | SettledRecord | OperationRecord | ProtectionRecord | HeadRecord;

/** Captures and messages form one tree: each names the event before it. */
export type EventRecord = CaptureRecord | MessageRecord;

export type Author = (
  | { type: "person" }
  | { type: "git" }
  | { type: "agent"; name: string; model?: string }
) & {
  /** In history that was fetched: who shared it. The person is then that one, and the agent theirs. */
  owner?: string;
};

export type CaptureKind =
  /** The files as Forkpoint first saw them. */
  | "start"
  /** Asked for by a person or an agent. */
  | "manual"
  /** The person's changes, saved before something else happened. */
  | "edits"
  /** Editor text that could not be saved to its file. */
  | "unsaved"
  | "step"
  | "turn"
  | "note"
  | "restore"
  | "revert"
  /** Files brought from elsewhere to this point of a conversation. */
  | "carry"
  | "git"
  /** Saved changes, found by the host itself. It is on no thread, and its parent is where the folder was. */
  | "auto";

export interface CaptureRecord extends Snapshot {
  type: "capture";
  kind: CaptureKind;
  id: string;
  parent: string | null;
  /** Null for a capture on the side: one made while visiting. */
  thread: string | null;
  time: number;
  author: Author;
  /** How many files differ from the capture before. */
  changed: number;
  /** On a capture of kind `turn`: how many differ from the capture that the turn started from. */
  changedInTurn?: number;
  label?: string;
  /** The turn that was open. */
  turn?: string;
  /** How the turn ended, on a capture of kind `turn`. */
  outcome?: TurnOutcome;
  /** The user's repository at that moment, if there is one. */
  git?: GitHead;
  /** A carry that left conflicts in its files. */
  conflicted?: true;
  /** The note revisions that this capture adds. */
  notes?: NoteRevision[];
  /** The capture whose notes this one goes on from, where that is not the one before it. */
  notesFrom?: string;
  /** On a capture that brought files from another thread: the capture there, which knows their authors. */
  restoredFrom?: string;
  /** On an agent's changes that await review. An outside agent's has the changed paths that its tools named. */
  review?: { named?: string[] };
  /** On a capture that undid hunks: where they were in the capture before, and why. */
  undone?: { files: FileHunks[]; reason?: string };
  /** The knowledge revision in force. */
  knowledge?: string;
  /** On an automatic capture: the one before it, if the folder has not moved or been captured in between. */
  previous?: string;
  /** On an automatic capture: the paths that changed since `previous` or the parent, if they are few. */
  paths?: string[];
}

export interface TurnOutcome {
  status: "completed" | "cancelled" | "failed" | "interrupted";
  error?: ErrorValue;
  /** Another agent worked in the folder at the same time. */
  mixed?: boolean;
}

export interface GitHead {
  /** Null before the first commit. */
  commit: string | null;
  /** Null when HEAD is detached. */
  branch: string | null;
  /** Set while files that belong under another commit lie under this one, as after an exact goto. */
  filesFrom?: { commit: string | null };
}

export type MessageKind = "configuration" | "prompt" | "answer" | "tool" | "notice" | "summary";

export interface MessageRecord {
  type: "message";
  kind: MessageKind;
  id: string;
  parent: string | null;
  thread: string;
  turn: string;
  time: number;
  author: Author;
  /** A JSON blob, whose shape follows `kind`. */
  body: ObjectId;
  /** A short line for lists. It never quotes a file, so a purge need not rewrite the log. */
  label?: string;
  usage?: Usage;
  durationMs?: number;
  /** On the prompt of another agent's turn: that agent's own ids. */
  external?: { agent: AgentName; conversation: string; turn?: string };
  /** On the prompt of a hosted agent's turn: that agent's name. */
  hosted?: string;
}

/** Tokens, each null where the provider did not report it. */
export interface Usage {
  input: number | null;
  cached: number | null;
  output: number | null;
}

/** The whole state of a note, as one author left it. */
export interface NoteRevision {
  note: string;
  revision: string;
  text: string;
  kind: "constraint" | "rationale" | "todo";
  state: "open" | "resolved" | "removed";
  author: Author;
  /** Where the author attached it, in this capture's files; with `endLine`, to those lines. Without it the note stays where it is. */
  anchor?: { path: string; line?: number; endLine?: number; column?: number; symbol?: string };
  /** The capture that this revision was taken from, when it is adopted, reconciled or put back by undo. */
  from?: string;
  /** On a note that landed: the name of the thread that it came from. */
  origin?: string;
}

export interface ThreadRecord {
  type: "thread";
  id: string;
  name: string;
  time: number;
  author: Author;
  /** The capture that it goes on from; null for the first thread. */
  base: string | null;
  /** The capture that its timeline and conversation start from; null for the very beginning. */
  root: string | null;
  /** The thread that it was forked from; null for a new thread. */
  parent: string | null;
  /** The turn that it is another version of. */
  alternativeOf?: string;
  /** On a copy of a thread from elsewhere, which cannot be extended: the person who shared it, or its worktree. */
  owner?: string;
  /** It came from a remote, so nothing in it is trusted. */
  fetched?: true;
  settings: ThreadSettings;
}

export interface ThreadSettings {
  /** Chosen ahead of its first turn, which pins them. */
  agent?: string;
  model?: string;
  instructions?: string;
  knowledge?: "pinned" | "current";
  /** On a fork from now: the moment whose record of threads it sees, which can be later than its base. */
  pinnedAt?: number;
  sandbox?: "workspace" | "scratch";
  /** On a stub thread: the events of its source, after `from` and up to `to`, that answer external operations. */
  stub?: { from: string; to: string };
  /** The conversation of another agent that this thread records. */
  external?: { agent: string; conversation: string };
  /** Shared by the forks that one command started side by side. */
  attempt?: string;
}

/** Ties a thread to a session of an outside agent. An observed turn needs none, since its prompt names its session. */
export interface SessionRecord {
  type: "session";
  thread: string;
  time: number;
  agent: string;
  /** The agent's id for it. Without one, the next new session that hooks report is meant. */
  session?: string;
  /** The turn whose prompt it has been given. */
  turn?: string;
  /** On a copy: the session that it was cut from, and how many of that one's turns it keeps. */
  cut?: { from: string; turns: number };
  /** On a fresh session: the last turn that its briefing covers. */
  briefedTo?: string;
  /** It works at a scratch directory's own path, so it is of no use after its turn. */
  elsewhere?: true;
  /** The values of the agent's options, such as its model and mode, by their ids. */
  options?: Record<string, string>;
  /** The mode that the person chose with this turn's prompt, by its option's id. */
  chosenMode?: Record<string, string>;
}

export interface RenameRecord {
  type: "rename";
  thread: string;
  time: number;
  name: string;
  /** What people see in place of its first prompt. */
  title?: string;
}

export type ThreadStatus = "active" | "abandoned" | "shipped";

export interface StatusRecord {
  type: "status";
  thread: string;
  time: number;
  author: Author;
  status: ThreadStatus;
  reason?: string;
}

export interface KnowledgeRecord {
  type: "knowledge";
  id: string;
  time: number;
  /** A JSON blob that lists the sources and their documents. */
  index: ObjectId;
}

/** The result of a check command on a capture's files. */
export interface CheckRecord {
  type: "check";
  capture: string;
  time: number;
  command: string;
  /** Null when it was stopped. */
  exitCode: number | null;
  durationMs: number;
  output: ObjectId;
}

/** A person kept pending hunks. It holds for that thread, and for the threads that are made from it later. */
export interface KeepRecord {
  type: "keep";
  capture: string;
  thread: string;
  time: number;
  files: FileHunks[];
}

/** Some hunks of a file, or without `ranges` all of them. */
export interface FileHunks {
  path: string;
  ranges?: LineRange[];
}

/** The first line, counted from 0, and the number of lines. */
export type LineRange = [start: number, count: number];

export interface PurgeRecord {
  type: "purge";
  time: number;
  /** Missing when a text was purged, and when a repair gave up files that damage took. */
  path?: string;
  /** The versions of the path that were erased: a hash of `time` and each one's id. */
  versions?: string[];
  /** One for each spelling of the text that was purged. */
  fingerprints?: Fingerprint[];
  /** What stands in, from now on, for objects that earlier records name. Under a capture's id is its new manifest. */
  replacements: Record<ObjectId, ObjectId>;
}

/** Enough to recognise some bytes, and not to read them. */
export interface Fingerprint {
  length: number;
  /** Some bits of a rolling hash, to find where the bytes may be. */
  rolling: number;
  salt: string;
  /** The HMAC-SHA-256 of the bytes under the salt. */
  hash: string;
  /** Set where the bytes are UTF-16. */
  utf16?: "le" | "be";
}

/** Where the folder is. It is visiting when `capture` is not the thread's tip. */
export interface PositionRecord {
  type: "position";
  thread: string;
  capture: string | null;
  /** The manifest that the folder had when it came here: what it lists is not news. */
  arrivedWith?: ObjectId;
  /** HEAD's commit, if the capture's files were put under it although they lack some of its work. */
  oldFilesUnder?: string;
}

/** Logged before the folder is rewritten, so that work cut short can be finished. */
export interface IntentRecord {
  type: "intent";
  from: Snapshot;
  to: Snapshot;
  /** Paths to leave alone. */
  leave: string[];
  /** What takes effect once the files are in place. */
  effects: LogRecord[];
}

/** Ends the open intent. Its effects, if it was carried out, follow in the same write. */
export interface SettledRecord {
  type: "settled";
}

/** Paths that stay out of captures although no rule ignores them now. */
export interface ProtectionRecord {
  type: "protection";
  add: string[];
  remove: string[];
  /** Files and folders that are captured although they hold something purged, until the next purge. */
  exempt?: string[];
}

/** What the user's HEAD did since it was last looked at. Unlike git's reflog, these never expire. */
export interface HeadRecord {
  /** HEAD moved while an agent was at work, so that says nothing of what a person has reviewed. */
  inTurn?: true;
  type: "head";
  head: GitHead;
  /** The branch that the work is on. A detached HEAD leaves it as it was. */
  branch: string | null;
  /** The way here, oldest first. */
  steps: HeadStep[];
  /** How far the reflog has been read. */
  mark: string;
  /** The commit that a merge which stopped short is bringing in. */
  merging?: string;
  /** Where the folder was when a switch took it off a branch, to go on from when it comes back. */
  left?: { branch: string; thread: string; capture: string | null };
}

export interface HeadStep {
  commit: string | null;
  /** A `move` changed files in the folder. A `commit` of one's own did not, nor did `other`, such as a soft reset. */
  kind: "move" | "commit" | "other";
}

/** An entry of the operation log, with what it takes to reverse it. */
export interface OperationRecord {
  type: "operation";
  id: string;
  time: number;
  name: string;
  /** What it did, to follow "Undo": `go to main`. */
  summary: string;
  /** Null when it cannot be undone. */
  reversal: Reversal | null;
  /** For an undo or a redo, the entry that it reversed. */
  reverses?: string;
}

export interface Reversal {
  /** Where the folder was. A null capture means the thread's tip, wherever that is by then. */
  position?: { thread: string; capture: string | null };
  /** The statuses that threads had. */
  statuses?: { thread: string; status: ThreadStatus; reason?: string }[];
  /** A thread that it made, to hide if it has no work of its own. */
  made?: string;
  /** A capture that it made, whose changes to files and notes are to be taken back. */
  capture?: string;
}
