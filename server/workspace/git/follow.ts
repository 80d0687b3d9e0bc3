import type { Scan } from "../../files/directory.ts";
import { takePaths } from "../../files/merge.ts";
import type { CaptureRecord, GitHead, HeadStep, LogRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { unmergedPaths } from "../../repository/commits.ts";
import { commandInProgress } from "../../repository/progress.ts";
import { captureHere, returnPoint } from "../position.ts";
import { type CaptureDetails, newCapture } from "../records.ts";
import { scanFolder } from "../scan.ts";
import type { Workspace } from "../workspace.ts";
import { applyMove, tookEffect } from "./apply-move.ts";
import { continuationOn } from "./branch-threads.ts";
import { commitUnder, describeHead, gitOfFolder, headOver, type Move, movesSince, stepsOf } from "./heads.ts";
import { interpret, sight, type Sighting } from "./state.ts";

/** How often a scan is repeated because git was at work during it. */
const RESCANS = 3;

/**
 * Scans the folder, and first records what git did to it: as a capture of its own, and after a switch on that
 * branch's thread. What is left pending is the person's or the agent's. Run it in the folder's queue.
 */
export async function scanFollowingGit(workspace: Workspace, signal?: AbortSignal): Promise<Scan> {
  const { repository } = workspace;
  for (let attempt = 0; ; attempt++) {
    const stamp = repository.stamp();
    const scan = await scanFolder(workspace, signal);
    const followed = workspace.state(lastFollowed);
    const mayBeBack = scan.tree !== workspace.history.present?.tree && gitOfFolder(workspace)?.filesFrom;
    if (attempt < RESCANS && repository.stamp() !== stamp) continue;
    const sighting = stamp !== followed.stamp || mayBeBack ? sight(workspace) : undefined;
    if (sighting && (sighting.isNews || mayBeBack)) await follow(workspace, sighting, scan);
    followed.stamp = stamp;
    return scan;
  }
}

/** Lets an operation start from the right thread, also one that scans nothing. A running turn scans by itself. */
export async function catchUpWithGit(workspace: Workspace): Promise<void> {
  const { history, repository, turns, queue } = workspace;
  const followed = workspace.state(lastFollowed);
  try {
    const stamp = repository.stamp();
    if (stamp === followed.stamp || !history.present || turns.inFolder().length > 0) return;
    if (sight(workspace)?.isNews) await queue.run(() => scanFollowingGit(workspace));
    else followed.stamp = stamp;
  } catch (error) {
    // A folder that cannot be captured must not keep history from being read. The next capture reports it.
    console.error("Following git failed:", error);
  }
}

function lastFollowed(): { stamp?: string } {
  return {};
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

async function follow(workspace: Workspace, sighting: Sighting, scan: Scan): Promise<void> {
  const { history, turns } = workspace;
  const { steps, moves } = await interpret(workspace, sighting, scan);
  const record = { ...sighting.record, steps };
  const { present } = history;
  if (!present) {
    await workspace.record(() => [record]);
    return;
  }
  const now = { scan, head: record.head, steps: [...stepsOf(history), ...steps] };
  const work = await workSince(workspace, present, moves, now);

  const { branch } = record;
  const from = sighting.switchedFrom;
  const isHome = movesSince(now.steps, commitUnder(present)).length === 0;
  // A branch that came and went between two scans matters only if captured work stayed behind on it. And a
  // switch to where the files of an exact goto belong finds the folder on the right thread already.
  const cameAndWent = branch === history.journal.heads.at(-1)?.branch;
  const matters = cameAndWent
    ? work && isHome
    : moves.length > 0 && !(isHome && gitOfFolder(workspace)?.filesFrom);
  if (branch && from && from !== branch && matters && turns.inFolder().length === 0) {
    const left = { branch: from, ...returnPoint(workspace) };
    const arrival = await goOn(workspace, branch, { present, work }, now);
    await workspace.record(() => [{ ...record, left }, ...arrival]);
  } else {
    await workspace.record(() => [
      ...(sighting.isNews ? [record] : []),
      ...(work ? captureHere(workspace, work.snapshot, work.details) : []),
    ]);
  }
}

/** The records that take the folder's position to a branch's thread, and bring that thread up to date with git. */
async function goOn(
  workspace: Workspace,
  branch: string,
  leaving: { present: CaptureRecord; work: GitWork | undefined },
  now: Now,
): Promise<LogRecord[]> {
  const { thread, from, made } = continuationOn(workspace, branch, leaving.present);
  const missed = movesSince(now.steps, commitUnder(from));
  const work = made
    ? leaving.work
    : missed.length > 0 && gitWork(await moved(workspace, from, missed, now), now.head);
  const onThread = made || workspace.history.thread(thread)?.tip === from.id;
  const at = { thread: onThread ? thread : null, parent: from.id };
  const capture = work && newCapture(workspace, at, work.snapshot, work.details);
  return [
    ...(made ? [made] : []),
    ...(capture ? [capture] : []),
    { type: "position", thread, capture: (capture || from).id, arrivedWith: now.scan.manifest ?? undefined },
  ];
}

/** Undefined when the present capture still says all that there is to say. */
async function workSince(
  workspace: Workspace,
  present: CaptureRecord,
  moves: Move[],
  now: Now,
): Promise<GitWork | undefined> {
  const { scan, head, steps } = now;
  const old = gitOfFolder(workspace)?.filesFrom;
  // The way out of an exact goto can also be git's, by a command that puts HEAD's own files back.
  const wayBack = old && { from: old.commit, to: head.commit };
  if (wayBack && (await tookEffect(workspace, { move: wayBack, files: present, scan }).catch(() => false))) {
    return gitWork(await moved(workspace, present, [wayBack], now), head);
  }
  if (moves.length === 0) return undefined;
  const snapshot = await moved(workspace, present, moves, now);
  const isBehind = !old && movesSince(steps, commitUnder(present)).length > 0;
  if (snapshot.tree === present.tree && !isBehind) return undefined;
  return gitWork(snapshot, old ? headOver(head, present, steps) : head);
}

function gitWork(snapshot: Snapshot, git: GitHead): GitWork {
  return {
    snapshot,
    details: { kind: "git", author: { type: "git" }, label: `Git moved to ${describeHead(git)}`, git },
  };
}

/** `start` with the moves applied. What cannot be told apart from other edits is taken as the folder has it. */
async function moved(workspace: Workspace, start: Snapshot, moves: Move[], { scan }: Now): Promise<Snapshot> {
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
