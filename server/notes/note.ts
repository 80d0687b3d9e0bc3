import type { NoteRevision } from "../protocol/records.ts";
import type { Anchor } from "./anchor.ts";

/** One note as one capture sees it. */
export interface Note {
  revision: NoteRevision;
  /** The capture that added this revision. */
  revisedIn: string;
  anchor: Anchor;
}

/** By id, in the order in which they were written. */
export type NoteView = ReadonlyMap<string, Note>;
