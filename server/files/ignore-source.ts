/** What git adds to a directory's own `.gitignore` and `.forkpointignore` files. */
export interface IgnoreSource {
  /**
   * The rules of the repository that governs `folder`: "" for the directory itself, or the path of a folder
   * in it that holds a `.git`. Undefined where there is none. Every snapshot asks again, so the answer has
   * to be cheap, and the same object for as long as nothing in it has changed.
   */
  rulesFor(folder: string): Promise<RepositoryRules | undefined>;
}

export interface RepositoryRules {
  /**
   * Weakest first: the global excludes file, `info/exclude`, then each `.gitignore` above the folder from
   * the top down. The same array for as long as none of them has changed.
   */
  excludes: readonly ExcludeFile[];
  /** Git's `core.ignoreCase`. */
  ignoreCase: boolean;
  /** The paths in git's index, relative to the folder, in any order. Asked only when something is ignored. */
  tracked(): Promise<readonly string[]>;
}

export interface ExcludeFile {
  bytes: Uint8Array;
  /** The way from where its patterns apply down to the folder: "" or such as `packages/app/`. */
  prefix: string;
}
