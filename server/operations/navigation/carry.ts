import { homeOf } from "../../history/lineage.ts";
import { Failure } from "../../protocol/errors.ts";
import type { GitChoice } from "../../protocol/params.ts";
import { mention } from "../../protocol/phrases.ts";
import type { CaptureRecord, GitHead } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { commandInProgress } from "../../repository/head.ts";
import {
  commitUnder,
  describeCommit,
  describeHead,
  headOverOldFiles,
  ownCommitsSince,
  knownHead,
  movesSince,
  stepsOf,
} from "../../workspace/git/heads.ts";
import type { CaptureDetails } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { ownChangesOn } from "./own-changes.ts";

/** The files that the folder gets. With `carried` they are not the destination's own, and become a capture. */
export interface IncomingFiles {
  snapshot: Snapshot;
  carried?: Partial<CaptureDetails>;
  /** What a capture of these files records about git. */
  git?: GitHead;
  conflicts?: string[];
}

/**
 * What going to a capture brings into the folder. If git has moved since, its files would lie under a HEAD that
 * they were not made for, so the caller has to choose. It writes to the store only.
 */
export async function filesUnderHead(
  workspace: Workspace,
  { capture, scan }: { capture: CaptureRecord; scan: Snapshot },
  choice: GitChoice | undefined,
): Promise<IncomingFiles> {
  const head = knownHead(workspace);
  if (!head) return { snapshot: capture };
  if (choice !== "exact") requireGitAtRest(workspace);
  const [steps, since] = [stepsOf(workspace.history), commitUnder(capture)];
  const asTheyWere = { snapshot: capture, git: headOverOldFiles(head, capture) };
  const carried = (): Promise<IncomingFiles> => carry(workspace, { capture, scan }, head);
  if (movesSince(steps, since).length > 0) {
    if (choice === "exact") return asTheyWere;
    if (choice === "carry") return carried();
    throw needsChoice(
      `Git has moved since ${mention(capture)}, from ${describeCommit(since)} to ${describeHead(head)}.`,
    );
  }
  // The files lack the work of one's own commits if carrying them would change them.
  const withCommits = ownCommitsSince(steps, since).length > 0 && (await carried().catch(() => undefined));
  if (!withCommits || withCommits.snapshot.tree === capture.tree) return { snapshot: capture, git: head };
  if (choice === "ask")
    throw needsChoice(`You have committed since ${mention(capture)}, and HEAD is now ${describeHead(head)}.`);
  return choice === "carry" ? withCommits : asTheyWere;
}

function needsChoice(cause: string): Failure {
  return new Failure(
    "git_moved",
    `${cause} With its files in the folder, your next commit would revert what came between. Nothing was written.`,
    "Choose `--git carry` for its own changes on top of today's HEAD, or `--git exact` for its files as they were. " +
      "A goto, a fork or a rewind also takes `--chat-only`, to keep today's files.",
  );
}

function requireGitAtRest({ repository }: Workspace): void {
  const layout = repository.layout();
  const command = layout && commandInProgress(layout);
  if (!command) return;
  const giveUp = command === "bisect" ? "git bisect reset" : `git ${command} --abort`;
  throw new Failure(
    "git_busy",
    `\`git ${command}\` is not finished, and other files would upset it. Nothing was written.`,
    `Finish it, end it with \`${giveUp}\`, or write the files anyway with \`--git exact\`.`,
  );
}

async function carry(
  workspace: Workspace,
  { capture, scan }: { capture: CaptureRecord; scan: Snapshot },
  head: GitHead,
): Promise<IncomingFiles> {
  const labels = { ours: homeOf(workspace.history, capture).name, theirs: describeHead(head) };
  try {
    const { snapshot, conflicts } = await ownChangesOn(workspace, { capture, scan }, head, labels);
    workspace.objects.keepTree(snapshot.tree);
    const conflicted = conflicts.length > 0 || undefined;
    const label = `Carried onto ${describeHead(head)}${conflicted ? ", with conflicts" : ""}`;
    // Git is the author, since the capture differs from the one before only by what git changed.
    return {
      snapshot,
      conflicts,
      git: head,
      carried: { author: { type: "git" }, git: head, label, conflicted },
    };
  } catch (error) {
    if (!(error instanceof Failure) || error.code !== "git_failed") throw error;
    throw new Failure(
      "git_failed",
      `${mention(capture)} cannot be carried, because ${error.message}`,
      `If the repository lacks ${describeCommit(commitUnder(capture))}, run \`git fetch\`, or use \`--git exact\`.`,
    );
  }
}
