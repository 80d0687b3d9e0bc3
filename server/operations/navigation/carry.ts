import type { History } from "../../history/history.ts";
import { ancestry, homeOf } from "../../history/lineage.ts";
import { Failure } from "../../protocol/errors.ts";
import type { GitChoice } from "../../protocol/params.ts";
import { mention } from "../../protocol/phrases.ts";
import type { CaptureRecord, GitHead } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { commitsMissingFrom } from "../../repository/commits.ts";
import { commandInProgress } from "../../repository/head.ts";
import { applyMove } from "../../workspace/git/apply-move.ts";
import {
  commitUnder,
  describeCommit,
  describeHead,
  headOver,
  knownHead,
  movesSince,
  stepsOf,
} from "../../workspace/git/heads.ts";
import type { CaptureDetails } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";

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
  const steps = stepsOf(workspace.history);
  if (choice !== "exact") requireGitAtRest(workspace);
  if (choice === "exact" || movesSince(steps, commitUnder(capture)).length === 0) {
    return { snapshot: capture, git: headOver(head, capture, steps) };
  }
  if (choice === "carry") return carry(workspace, { capture, scan }, head);
  throw new Failure(
    "git_moved",
    `Git has moved since ${mention(capture)}, from ${describeCommit(commitUnder(capture))} to ${describeHead(head)}. ` +
      "With its files in the folder, your next commit would revert what came between. Nothing was written.",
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
    const move = { from: await startOfOwnChanges(workspace, capture, head), to: head.commit };
    const { snapshot, conflicts } = await applyMove(workspace, { move, files: capture, scan }, labels);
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
      `If the repository no longer has ${describeCommit(commitUnder(capture))}, use \`--git exact\`.`,
    );
  }
}

/** A thread's own changes include what was committed along it, as far as today's HEAD lacks those commits. */
async function startOfOwnChanges(
  { history, repository }: Workspace,
  capture: CaptureRecord,
  head: GitHead,
): Promise<string | null> {
  let start = commitUnder(capture) ?? null;
  const own = new Set(stepsOf(history).flatMap(({ commit, kind }) => (kind === "commit" ? [commit] : [])));
  if (!start || !head.commit || !own.has(start)) return start;
  const parents = await commitsMissingFrom(repository.git, head.commit, start);
  const passed = commitsAlong(history, capture);
  for (let at: string | undefined = start; at && own.has(at); at = parents.get(at)) {
    const parent = parents.get(at);
    if (parent && passed.has(parent)) start = parent;
  }
  return start;
}

function commitsAlong(history: History, last: CaptureRecord): Set<string | null | undefined> {
  const { root } = homeOf(history, last);
  const commits = new Set<string | null | undefined>();
  for (const capture of ancestry(history, last)) {
    commits.add(commitUnder(capture));
    if (capture.id === root) break;
  }
  return commits;
}
