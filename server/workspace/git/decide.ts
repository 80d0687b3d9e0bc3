/**
 * What a move of the user's git means for the folder's history. It reads and writes nothing.
 *
 * Take a person who works on `main` in the thread "main", where the present capture C2 lies on commit A:
 *
 *     git switch feature   HEAD goes from A to B, and git rewrites two files
 *     (edits a third file)
 *
 * The next scan finds `moved`, `changedFiles` and another branch. The files are "changed", so git's two get a
 * capture G by git. The branch is "switched", so G goes on that branch's thread. The edit stays pending.
 *
 *     main      C1 ── C2
 *     feature           ╰── G ── (the edit, as the person's)
 *
 * After `git pull` instead, the branch is the same, and G follows C2. After `git switch -c fix`, no file changed,
 * so the thread goes on under the new branch, and nothing is captured.
 */

/** All that has happened since git was last looked at. */
export interface GitFacts {
  /** The branch that the work was on then. */
  lastBranch: string | null;
  /** The branch that a switch took HEAD away from. After a switch there and back, it is the one visited. */
  switchedFrom: string | null;
  /** The branch that the work is on now. A detached HEAD keeps the one before. */
  branch: string | null;
  /** Whether a command rewrote files, as a checkout, a pull or a hard reset does, and a commit does not. */
  moved: boolean;
  /** Whether those rewrites leave the present capture's files different. */
  changedFiles: boolean;
  /** Whether HEAD is at the commit that the present capture's files belong under, own commits aside. */
  atCaptureCommit: boolean;
  /** Files of an earlier commit that an exact goto put under HEAD: whether git has replaced them with HEAD's. */
  oldFiles: "none" | "kept" | "replaced";
  /** Whether a turn is running in the folder. */
  turnRunning: boolean;
}

/** All but "unchanged" get a capture by git. */
export type FilesCase =
  | "unchanged"
  | "changed"
  /** The files are the same, and a capture has to say that they lie on another commit now. */
  | "new-base"
  /** Git ended an exact goto by putting HEAD's own files back. */
  | "restored";

export type BranchCase =
  | "same-branch"
  /** A turn's captures stay on its thread, whatever its agent does with git. */
  | "turn-running"
  /** The other branch has the same files, as after `git switch -c`. */
  | "same-files"
  /** HEAD went to the commit that the files of an exact goto belong under, so the thread is the right one already. */
  | "joined-old-files"
  /** HEAD went to another branch and came back, and no captured work stayed there. */
  | "round-trip"
  /** The same, but captured work was committed on that branch, and has left the folder. */
  | "left-work-behind"
  | "switched";

export interface GitDecision {
  files: FilesCase;
  branch: BranchCase;
  /** Whether the folder goes on in the thread of the branch that HEAD is on now. */
  switchesThread: boolean;
}

export function decide(facts: GitFacts): GitDecision {
  const files = filesCase(facts);
  const branch = branchCase(facts, files);
  return { files, branch, switchesThread: branch === "switched" || branch === "left-work-behind" };
}

function filesCase({ oldFiles, moved, changedFiles, atCaptureCommit }: GitFacts): FilesCase {
  if (oldFiles === "replaced") return "restored";
  if (!moved) return "unchanged";
  if (changedFiles) return "changed";
  return oldFiles === "none" && !atCaptureCommit ? "new-base" : "unchanged";
}

function branchCase(facts: GitFacts, files: FilesCase): BranchCase {
  const { lastBranch, switchedFrom, branch, atCaptureCommit } = facts;
  if (!branch || !switchedFrom || switchedFrom === branch) return "same-branch";
  if (facts.turnRunning) return "turn-running";
  if (branch === lastBranch)
    return files !== "unchanged" && atCaptureCommit ? "left-work-behind" : "round-trip";
  if (!facts.moved) return "same-files";
  return atCaptureCommit && facts.oldFiles !== "none" ? "joined-old-files" : "switched";
}
