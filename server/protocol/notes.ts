/** What operations say about notes and symbols. Lines and columns count from 1. */
import type { Author, NoteRevision, ThreadStatus } from "./records.ts";
import type { CaptureInfo } from "./views.ts";

export type SymbolKind =
  "function" | "method" | "class" | "type" | "constant" | "module" | "block" | "heading" | "key" | "rule";

export interface SymbolInfo {
  name: string;
  /** The symbols around it, outermost first: `Outer.Inner`. Empty at the top level. */
  container: string;
  kind: SymbolKind;
  /** Where its name is. Columns count UTF-16 code units. */
  line: number;
  column: number;
  startLine: number;
  endLine: number;
}

/** A symbol. Where `symbol` is null, some lines or a whole file. */
export interface Spot {
  path: string;
  /** The line of the symbol's name, or the first of some lines. */
  line: number | null;
  /** Only for lines: the last of them. */
  endLine?: number;
  symbol: string | null;
  container?: string;
  column?: number;
}

export interface NoteInfo extends Spot, Pick<NoteRevision, "revision" | "text" | "kind" | "state"> {
  id: string;
  /** An orphan has no line, and the path and symbol that it was last seen on. */
  status: "anchored" | "orphaned";
  /** The lines of the whole symbol. */
  range?: { start: number; end: number };
  found: Found;
  /** Its code changed much since the note was last written or confirmed, or may be other code that reads alike. */
  review: boolean;
  /** The functions that were split off its symbol since then. */
  extracted?: string[];
  /** Where an orphan may belong, likeliest first. */
  candidates?: Spot[];
  /** Who first wrote it, when, and the name of the thread that it was written on. */
  author: Author;
  time: number;
  origin: string;
  /** Who made the present revision, when that is not the first. */
  editor?: Author;
  /** Only on a note of another thread: that thread's name. Its place is in that thread's files. */
  thread?: string;
}

export type Found = keyof typeof foundBy;

/** How an anchor was found, with its words for people. */
export const foundBy = {
  author: "attached here by its author",
  name: "found under the same name",
  code: "found by its unchanged code",
  similarity: "found by similar code",
  context: "found by its neighbours and callers",
  file: "moved with its file",
} as const;

export interface NoteDetails {
  id: string;
  /** Every revision on any thread, oldest first. */
  revisions: (Pick<NoteRevision, "revision" | "text" | "kind" | "state" | "author"> & {
    capture: CaptureInfo;
    thread: string;
  })[];
  /** The note as each thread that has it sees it, folded alternatives aside. The folder's thread sees it in the folder. */
  threads: {
    id: string;
    name: string;
    current: boolean;
    status: ThreadStatus;
    tip: string;
    note: NoteInfo;
  }[];
}

/** A note that both a fork and its parent changed. */
export interface NoteConflict {
  note: string;
  fork: NoteInfo;
  parent: NoteInfo;
}

/** `both` keeps one note that holds the two texts. */
export type NoteChoice = "fork" | "parent" | "both";

/** A capture, with the thread and the prompt that it came from. */
export interface Provenance {
  capture: CaptureInfo;
  /** The name of the thread that it is on or hangs from. */
  thread: string;
  /** The prompt of the turn that made the change. A person's edits and git's moves have none. */
  prompt?: string;
  /** For a step: the capture that ends its turn. */
  turnEnd?: string;
}

/** One capture's change to a symbol or a file. Its `before` is in the capture's parent. */
export interface CodeChange extends Provenance {
  change: "added" | "edited" | "renamed" | "moved" | "removed";
  before: Spot | null;
  after: Spot | null;
  /** A unified diff of the symbol, when asked for. */
  patch?: string;
}

export interface CodeHistory {
  subject: Spot;
  /** On any thread, latest first. */
  changes: CodeChange[];
}

export interface LineOrigin {
  /** The line as it reads now. */
  text: string;
  /** Null when no capture holds the line yet. */
  written: (Provenance & { path: string; line: number }) | null;
  /** For a line that git brought, or that was there from the start: the commit that added it. */
  commit?: CommitInfo;
}

export interface CommitInfo {
  id: string;
  /** The person's name, as git has it. */
  author: string;
  time: number;
  subject: string;
}

export interface SymbolChange {
  status: "added" | "modified" | "renamed" | "moved" | "deleted";
  /** Where it is; for a deleted one, where it was. */
  path: string;
  symbol: SymbolInfo;
  /** Where a renamed or moved one was. */
  from?: Spot;
}

/** `Outer.name`, `PATH:3-5`, or the path of a whole file. */
export function spotTitle({ path, symbol, container, line, endLine }: Spot): string {
  if (symbol === null)
    return line === null ? path : `${path}:${line}${endLine && endLine > line ? `-${endLine}` : ""}`;
  return container ? `${container}${symbol.startsWith(".") ? " " : "."}${symbol}` : symbol;
}

/** What happened to a symbol or a file, with its old name or path if it was renamed or moved. */
export function changeTitle(change: string, before: Spot | null | undefined): string {
  if (before && change === "renamed") return `renamed from ${spotTitle(before)}`;
  return before && change === "moved" ? `moved from ${before.path}` : change;
}

/** The constraint notes that a turn's hunks are flagged with, each once. */
export function constraintsOf(
  hunks: { turns: string[]; constraints?: NoteInfo[] }[],
  turn: string,
): NoteInfo[] {
  const notes = hunks.flatMap(({ turns, constraints = [] }) => (turns.includes(turn) ? constraints : []));
  return [...new Map(notes.map((note) => [note.id, note])).values()];
}
