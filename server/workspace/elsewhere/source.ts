/** What worktrees and remotes have in common: threads that can be listed without being read. */
import type { ThreadInfo } from "../../protocol/views.ts";
import type { SharedThread } from "../../sharing/format.ts";
import type { ObjectStore } from "../../store/objects.ts";

export interface ForeignThread {
  /** With its name alone, and its owner beside it. */
  info: ThreadInfo & { owner: string };
  /** Differs whenever it has changed. */
  version: string;
  /** What spares opening it. Without one, it may hold anything. */
  digest?: Digest;
  /** The ids of the note revisions that it may have. */
  notes: string[];
  objects: ObjectStore;
  read(): Promise<SharedThread>;
}

export interface Digest {
  /** Some lines that it added. Files that have none of them do not hold its work. */
  marks: [path: string, line: string][];
  /** The search terms of its record, with a space on either side of each. */
  terms: string;
}
