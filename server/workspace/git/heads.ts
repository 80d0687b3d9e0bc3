/** What the log says about the user's HEAD. Nothing here starts a process. */
import type { History } from "../../history/history.ts";
import type { CaptureRecord, GitHead, HeadStep } from "../../protocol/records.ts";
import type { Warning } from "../../protocol/views.ts";
import type { Workspace } from "../workspace.ts";

/** Git rewrote the folder from one commit's files to another's. Null is the time before the first commit. */
export interface Move {
  from: string | null;
  to: string | null;
}

/** HEAD as the last scan saw it, so that it agrees with the files. Undefined outside a repository. */
export function knownHead({ history, repository }: Workspace): GitHead | undefined {
  return repository.layout() && history.journal.heads.at(-1)?.head;
}

/** What a capture of the folder records about git. */
export function gitOfFolder(workspace: Workspace): GitHead | undefined {
  const head = knownHead(workspace);
  return head && headOverPresent(workspace.history, head, stepsOf(workspace.history));
}

/** Files that were put under a later HEAD are old until it is back at their commit, or they are committed. */
export function headOverPresent({ present, journal }: History, head: GitHead, steps: HeadStep[]): GitHead {
  const commit = commitUnder(present);
  const under = journal.oldFilesUnder ?? (present?.git?.filesFrom && present.git.commit);
  const isOld =
    under === undefined
      ? movesSince(steps, commit).length > 0
      : wayFrom(steps, commit ?? null).some(({ kind }) => kind !== "other") &&
        ownCommitsSince(steps, under).length === 0;
  return isOld ? headOverOldFiles(head, present) : head;
}

export function headOverOldFiles(head: GitHead, source: CaptureRecord | undefined): GitHead {
  return { ...head, filesFrom: { commit: commitUnder(source) ?? null } };
}

/** Warns for as long as the folder holds files from before git moved. */
export function gitWarnings(workspace: Workspace): Warning[] {
  const git = gitOfFolder(workspace);
  if (!git?.filesFrom) return [];
  const old = describeCommit(git.filesFrom.commit);
  return [
    {
      code: "git_moved",
      message: `The files are based on ${old}, but HEAD is ${describeHead(git)}. Committing them would revert what came between.`,
      hint: `Undo the goto, go to this thread again and choose carry, or bring HEAD to ${old}.`,
    },
  ];
}

export function ownCommitsSince(steps: HeadStep[], since: string | null | undefined): string[] {
  return since === undefined
    ? []
    : wayFrom(steps, since).flatMap(({ kind, commit }) => (kind === "commit" && commit) || []);
}

/** The commit that a capture's files are based on. Undefined when it was made outside a repository. */
export function commitUnder(capture: CaptureRecord | undefined): string | null | undefined {
  return (capture?.git?.filesFrom ?? capture?.git)?.commit;
}

export function stepsOf(history: History): HeadStep[] {
  return history.journal.heads.flatMap(({ steps }) => steps);
}

/** What git did to the files since HEAD was at `commit`. One's own commits are no part of that. */
export function movesSince(steps: HeadStep[], commit: string | null | undefined): Move[] {
  if (commit === undefined) return [];
  const moves: Move[] = [];
  let from = commit;
  for (const { commit: to, kind } of wayFrom(steps, commit)) {
    const last = moves.at(-1);
    if (kind === "move" && last?.to === from) last.to = to;
    else if (kind === "move") moves.push({ from, to });
    from = to;
  }
  return moves;
}

/** The steps from `commit` to the last one, without the detours that came back to where they began. */
export function wayFrom(steps: HeadStep[], commit: string | null): HeadStep[] {
  const start = steps.findLastIndex((step) => step.commit === commit);
  // How HEAD got here from a commit that the log never saw is not known, so the careful answer is given.
  if (start < 0) return steps.slice(-1).map((last) => ({ ...last, kind: "move" }));
  const way: HeadStep[] = [];
  for (const step of steps.slice(start + 1)) {
    const earlier = way.findIndex((taken) => taken.commit === step.commit);
    if (earlier < 0) way.push(step);
    else way.length = earlier + 1;
  }
  return way;
}

/** `main at 1a2b3c4`. */
export function describeHead({ branch, commit }: GitHead): string {
  return branch ? `${branch} at ${describeCommit(commit)}` : describeCommit(commit);
}

export function describeCommit(commit: string | null | undefined): string {
  return commit?.slice(0, 7) ?? "no commit";
}
