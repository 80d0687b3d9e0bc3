import type { ObjectId } from "./snapshot.ts";

/**
 * The JSON blob that a knowledge record names. This shape is the store format. A path is relative to the
 * workspace, or absolute if it lies outside.
 */
export interface KnowledgeRevision {
  /** The files and folders that the user added. */
  sources: string[];
  documents: StoredDocument[];
  skipped: SkippedDocument[];
}

export interface StoredDocument {
  path: string;
  /** Its text as UTF-8 with LF line ends. */
  text: ObjectId;
}

export interface SkippedDocument {
  path: string;
  reason: keyof typeof documentSkipReasons;
}

/** Each reason, with its words for people. */
export const documentSkipReasons = {
  not_text: "not Markdown, text or source",
  not_utf8: "read only in part: save it as UTF-8",
  too_large: "over the size cap for a document",
  hidden: "hidden, or installed packages",
  unreadable: "cannot be read",
  missing: "no longer there",
  over_limit: "it and what follows are over the limit for knowledge",
} as const;
