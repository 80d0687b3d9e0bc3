import type { HeadRecord, HeadStep } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { filesDiffer } from "../../repository/commits.ts";
import { branchBeingRebased, commitBeingMerged } from "../../repository/head.ts";
import { readReflog, type ReflogEntry } from "../../repository/reflog.ts";
import type { Workspace } from "../workspace.ts";
import { type MoveEvidence, tookEffect } from "./apply-move.ts";
import { type Move, stepsOf } from "./heads.ts";

/** The repository at one moment, set against what the log last said of it. */
export interface GitState {
  record: Omit<HeadRecord, "steps">;
  /** Each ends at another commit than the one before. */
  entries: HeadChange[];
  /** The branch that HEAD was on when it first went off to another commit, unless no switch took it there. */
  switchedFrom: string | null;
  /** Whether the log lacks any of this. */
  hasChanged: boolean;
}

type HeadChange = Omit<ReflogEntry, "commit"> & Pick<HeadStep, "commit">;

/** Reads all in one go, so that its parts agree. Undefined outside a repository. */
export function readGitState({ history, repository }: Workspace): GitState | undefined {
  const [layout, head] = [repository.layout(), repository.head()];
  if (!layout || !head) return undefined;
  const last = history.journal.heads.at(-1);
  const { entries, mark } = readReflog(repository.git, layout, last?.mark);
  const merging = commitBeingMerged(layout);
  // Without a reflog, or ahead of it, HEAD is somewhere that no entry leads to.
  const way: HeadChange[] = [...(last ? entries : []), { commit: head.commit, cause: "unknown" }];
  const moving = way.filter(({ commit }, at) => commit !== (way[at - 1] ?? last?.head)?.commit);
  const before = last?.branch ?? null;
  const source = moving.find((entry) => entry.switchedFrom)?.switchedFrom;
  // A switch from a detached HEAD names a commit, and some commands change the branch without a word.
  const unnamed = source ? /^[0-9a-f]{40,}$/.test(source) : !way.some((entry) => entry.switchedFrom);
  return {
    record: {
      type: "head",
      head,
      branch: head.branch ?? branchBeingRebased(layout) ?? before,
      mark,
      merging,
    },
    entries: moving,
    switchedFrom: unnamed ? before : (source ?? null),
    hasChanged:
      moving.length > 0 ||
      mark !== last?.mark ||
      merging !== last.merging ||
      head.branch !== last.head.branch,
  };
}

/** The steps that this state adds to the log, and what they did to the folder's files. */
export async function stepsAndMoves(
  workspace: Workspace,
  { record, entries }: GitState,
  scan: Snapshot,
): Promise<{ steps: HeadStep[]; moves: Move[] }> {
  const { journal, present } = workspace.history;
  const last = journal.heads.at(-1);
  if (!last || !present) return { steps: [{ commit: record.head.commit, kind: "other" }], moves: [] };
  const steps: HeadStep[] = [];
  const moves: Move[] = [];
  let from = last.head.commit;
  for (const { commit, cause } of withoutWaypoints(entries, stepsOf(workspace.history))) {
    const move = { from, to: commit };
    const files = steps.length === 0 ? present : undefined;
    const kind = cause === "commit" ? "commit" : await kindOfMove(workspace, cause, { move, files, scan });
    steps.push({ commit, kind });
    if (kind === "move") moves.push(move);
    from = commit;
  }
  // With nothing but moves, the files went from the first commit to the last, whichever way HEAD took.
  const net =
    moves.length > 1 && moves.length === steps.length ? [{ from: last.head.commit, to: from }] : moves;
  return { steps, moves: [...net, ...(await movesOfMerge(workspace, last, record))] };
}

/** A rebase passes many commits on its way. Only one that HEAD has been at before, or that ends a run, matters. */
function withoutWaypoints(entries: HeadChange[], earlier: HeadStep[]): HeadChange[] {
  const visited = new Set(earlier.map(({ commit }) => commit));
  return entries.filter(({ commit, cause }, at) => {
    const matters = cause === "commit" || entries[at + 1]?.cause !== cause || visited.has(commit);
    if (matters) visited.add(commit);
    return matters;
  });
}

async function kindOfMove(
  workspace: Workspace,
  cause: "move" | "unknown",
  moving: MoveEvidence,
): Promise<"move" | "other"> {
  const { from, to } = moving.move;
  const changedFiles =
    cause === "move" ? filesDiffer(workspace.repository.git, from, to) : tookEffect(workspace, moving);
  // Git cannot compare with a commit that is gone, as in a repository that was made anew.
  return (await changedFiles.catch(() => cause === "move")) ? "move" : "other";
}

/** A merge that stops at a conflict has changed files without moving HEAD, and giving it up changes them back. */
async function movesOfMerge(
  { repository }: Workspace,
  last: HeadRecord,
  now: GitState["record"],
): Promise<Move[]> {
  const { commit } = now.head;
  const other = now.merging ?? (commit === last.head.commit ? last.merging : undefined);
  if (!commit || !other || now.merging === last.merging) return [];
  const base = (await repository.git.ask(["merge-base", commit, other])) ?? null;
  return [now.merging ? { from: base, to: other } : { from: other, to: base }];
}
