/** Records what git did to the folder, so that it is never taken for a person's or an agent's work. */
import type { Scan } from "../../files/directory.ts";
import { takePaths } from "../../files/merge.ts";
import type { Thread } from "../../history/thread.ts";
import type { CaptureRecord, GitHead, HeadStep, LogRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { unmergedPaths } from "../../repository/commits.ts";
import { commandInProgress } from "../../repository/head.ts";
import type { LockedFolder } from "../locked-folder.ts";
import { captureHere, returnPoint } from "../position.ts";
import { type CaptureDetails, chooseName, countAhead, freshThread, newCapture } from "../records.ts";
import type { Workspace } from "../workspace.ts";
import { applyMove, tookEffect } from "./apply-move.ts";
import { decide } from "./decide.ts";
import {
  commitUnder,
  describeHead,
  gitOfFolder,
  headOverPresent,
  type Move,
  movesSince,
  stepsOf,
} from "./heads.ts";
import { type GitState, readGitState, stepsAndMoves } from "./state.ts";

/** How often a scan is repeated because git was at work during it. */
const RESCANS = 3;

export class GitFollower {
  /** The repository's stamp when the log last had all of its moves. */
  #followed: string | undefined;

  constructor(private readonly workspace: Workspace) {}

  /** Scans the folder, and records git's changes. What is left pending is the person's or the agent's. */
  async scan(folder: LockedFolder, signal?: AbortSignal): Promise<Scan> {
    const { workspace } = this;
    const { history, repository } = workspace;
    for (let attempt = 0; ; attempt++) {
      const stamp = repository.stamp();
      const scan = await folder.scan(signal);
      if (attempt < RESCANS && repository.stamp() !== stamp) continue;
      // `git checkout .` can replace the files of an exact goto without moving HEAD.
      const oldFilesChanged = scan.tree !== history.present?.tree && gitOfFolder(workspace)?.filesFrom;
      const state = stamp !== this.#followed || oldFilesChanged ? readGitState(workspace) : undefined;
      if (state && (state.hasChanged || oldFilesChanged)) await follow(folder, state, scan);
      this.#followed = stamp;
      return scan;
    }
  }

  /** Lets an operation start from the right thread, also one that scans nothing. A running turn scans by itself. */
  async catchUp(): Promise<void> {
    const { workspace } = this;
    try {
      const stamp = workspace.repository.stamp();
      if (stamp === this.#followed || !workspace.history.present || workspace.turns.inFolder().length > 0)
        return;
      if (readGitState(workspace)?.hasChanged) await workspace.lock((folder) => this.scan(folder));
      else this.#followed = stamp;
    } catch (error) {
      // A folder that cannot be captured must not keep history from being read. The next capture reports it.
      console.error("Following git failed:", error);
    }
  }
}

/** The folder, and all steps of HEAD up to this moment. */
interface Now {
  scan: Scan;
  head: GitHead;
  steps: HeadStep[];
}

/** What a capture of kind `git` would hold. */
interface GitWork {
  snapshot: Snapshot;
  details: CaptureDetails;
}

/** Gathers the facts, has `decide` name the case, and logs it. */
async function follow(folder: LockedFolder, state: GitState, scan: Scan): Promise<void> {
  const { workspace } = folder;
  const { history, turns } = workspace;
  const { steps, moves } = await stepsAndMoves(workspace, state, scan);
  const inTurn = turns.inFolder().some(({ isWriting }) => isWriting) || undefined;
  const record = { ...state.record, steps, inTurn };
  const { present } = history;
  if (!present) {
    await folder.record(() => [record]);
    return;
  }

  const { head, branch } = record;
  const { switchedFrom } = state;
  const now = { scan, head, steps: [...stepsOf(history), ...steps] };
  const old = gitOfFolder(workspace)?.filesFrom;
  const restoring = old && { from: old.commit, to: head.commit };
  const replaced =
    restoring && (await tookEffect(workspace, { move: restoring, files: present, scan }).catch(() => false));
  const applied = replaced ? [restoring] : moves;
  const snapshot = applied.length > 0 ? await withMoves(workspace, present, applied, now) : present;

  const { files, switchesThread } = decide({
    lastBranch: history.journal.heads.at(-1)?.branch ?? null,
    switchedFrom,
    branch,
    moved: moves.length > 0,
    changedFiles: snapshot.tree !== present.tree,
    atCaptureCommit: movesSince(now.steps, commitUnder(present)).length === 0,
    oldFiles: replaced ? "replaced" : old ? "kept" : "none",
    turnRunning: turns.inFolder().length > 0,
  });

  const git = old && !replaced ? headOverPresent(history, head, now.steps) : head;
  const work = files === "unchanged" ? undefined : gitWork(snapshot, git);
  if (work) await countAhead(workspace, present, work.snapshot);
  if (switchesThread && branch && switchedFrom) {
    const left = { branch: switchedFrom, ...returnPoint(workspace) };
    const arrival = await switchToBranch(workspace, branch, { present, work }, now);
    await folder.record(() => [{ ...record, left }, ...arrival]);
  } else {
    await folder.record(() => [
      ...(state.hasChanged ? [record] : []),
      ...(work ? captureHere(workspace, work.snapshot, work.details) : []),
    ]);
  }
}

/** The records that take the folder's position to a branch's thread, and bring that thread up to date with git. */
async function switchToBranch(
  workspace: Workspace,
  branch: string,
  { present, work }: { present: CaptureRecord; work: GitWork | undefined },
  now: Now,
): Promise<LogRecord[]> {
  const { history } = workspace;
  const goOnFrom = (thread: string, from: CaptureRecord, isTip: boolean, work?: GitWork): LogRecord[] => {
    const at = { thread: isTip ? thread : null, parent: from.id };
    const capture = work && newCapture(workspace, at, work.snapshot, work.details);
    const arrivedWith = now.scan.manifest ?? undefined;
    return [
      ...(capture ? [capture] : []),
      { type: "position", thread, capture: (capture ?? from).id, arrivedWith },
    ];
  };
  const known = whereBranchWasLeft(workspace, branch);
  if (!known) {
    const name = chooseName(history, history.threadNamed(branch) ? undefined : branch, branch);
    const thread = freshThread(present, { name, author: { type: "git" }, settings: {} });
    return [thread, ...goOnFrom(thread.id, present, true, work)];
  }
  const { thread, capture } = known;
  const missed = movesSince(now.steps, commitUnder(capture));
  const since =
    missed.length > 0 ? gitWork(await withMoves(workspace, capture, missed, now), now.head) : undefined;
  if (since) await countAhead(workspace, capture, since.snapshot);
  return goOnFrom(thread.id, capture, thread.tip === capture.id, since);
}

/** Where the folder was when it last left this branch, if it can go on there. */
function whereBranchWasLeft(
  { history, turns }: Workspace,
  branch: string,
): { thread: Thread; capture: CaptureRecord } | undefined {
  const { heads } = history.journal;
  // If the folder has been on the branch since, that leaving is out of date.
  const leaving = heads.findLast((head) => head.left?.branch === branch || head.branch === branch);
  const thread = history.thread(leaving?.left?.branch === branch ? leaving.left.thread : undefined);
  const tip = history.capture(thread?.tip);
  if (!leaving || !thread || !tip || thread === history.current) return undefined;
  const wentElsewhere = history.precedes(leaving, tip) && tip.git?.branch !== branch;
  if (wentElsewhere || thread.owner || thread.status === "abandoned" || turns.onThread(thread.id))
    return undefined;
  // Turns that ran in the background since then are not in the files that git brings back.
  let tipThen: CaptureRecord | undefined = tip;
  while (tipThen && !history.precedes(tipThen, leaving)) tipThen = history.captureBefore(tipThen);
  return { thread, capture: history.capture(leaving.left?.capture) ?? tipThen ?? tip };
}

function gitWork(snapshot: Snapshot, git: GitHead): GitWork {
  return {
    snapshot,
    details: { kind: "git", author: { type: "git" }, label: `Git moved to ${describeHead(git)}`, git },
  };
}

/** `start` with the moves applied. What cannot be told apart from other edits is taken as the folder has it. */
async function withMoves(
  workspace: Workspace,
  start: Snapshot,
  moves: Move[],
  { scan }: Now,
): Promise<Snapshot> {
  const { objects, repository } = workspace;
  const layout = repository.layout();
  try {
    const entangled = layout && commandInProgress(layout) ? await unmergedPaths(repository.git) : [];
    let files = start;
    for (const move of moves) {
      const { snapshot, conflicts } = await applyMove(workspace, { move, files, scan });
      files = await takePaths(objects, snapshot, scan, [...conflicts, ...entangled]);
    }
    objects.keepTree(files.tree);
    return { tree: files.tree, manifest: scan.manifest };
  } catch (error) {
    // Trouble with the user's repository must never cost a capture.
    console.error("Telling git's changes from the others failed:", error);
    return scan;
  }
}
