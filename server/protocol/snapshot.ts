/** A git object's SHA-1, in hex. The tag is never set: it lets the compiler find the fields that name objects. */
export type ObjectId = string & { readonly __objectId?: never };

/** The files of a directory at one moment. */
export interface Snapshot {
  tree: ObjectId;
  /** A blob that lists the skipped paths and the private modes; null when there are none. */
  manifest: ObjectId | null;
}

/** A path that a capture left out, or that a goto left as it was. A folder is one entry. */
export interface SkippedPath {
  path: string;
  reason: SkipReason;
}

export type SkipReason = keyof typeof skipReasons;

/** Each reason, with its words for people. */
export const skipReasons = {
  ignored: "ignored",
  protected: "protected since a goto, a turn or a purge, until it is released",
  too_large: "over the size cap",
  special: "not a regular file, folder or link",
  unreadable: "cannot be read",
  vanished: "disappeared while it was read",
  refused_name: "a name that git refuses",
  repository: "version control data",
  worktree: "another worktree",
  checkout: "another repository's files",
  journal: "belongs with a database or journal that is left alone",
  deferred: "changes faster than automatic captures keep up with",
  store: "Forkpoint's own data",
  left_out_by_target: "the target left it out",
  changed: "changed since it was captured",
  blocked: "something that is left alone is in its way",
  private: "stays private for what is left alone inside it",
  unwritable: "cannot be written",
  unsaved: "has unsaved text in the editor",
  lost: "its contents were lost to damage",
  purged: "its contents were purged",
  purged_text: "holds text that was purged",
} as const;

/** Nobody expects such a path to be captured or written, so it is worth no warning. */
export function isRoutine({ reason }: SkippedPath): boolean {
  return reason === "ignored" || reason === "repository" || reason === "worktree" || reason === "store";
}

export interface FileChange {
  path: string;
  status: "added" | "modified" | "deleted";
}

export interface FileVersion {
  id: ObjectId;
  mode: "file" | "executable" | "symlink";
}
