/**
 * A thread's own changes: those since its fork point, and the work that it inherited and that has not been committed.
 *
 *     main   A ── turn ── edits ── (commit C) ── (pull P)
 *     fork          ╰── one line
 *
 * Both have the turn's work, uncommitted on A. Main reworked it and committed it, so for those files the fork's
 * changes count from the turn, and not from A. On P that leaves the one line.
 */
import type { SideLabels } from "../../files/merge-lines.ts";
import { filterPaced } from "../../base/pace.ts";
import { fileAt, listFiles } from "../../files/trees.ts";
import type { History } from "../../history/history.ts";
import { ancestry, commonAncestor, homeOf } from "../../history/lineage.ts";
import type { CaptureRecord, GitHead } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import {
  changesBetween,
  type CommittedFile,
  commitsMissingFrom,
  committedAt,
  committedFiles,
} from "../../repository/commits.ts";
import { applyMove, type LaterBases } from "../../workspace/git/apply-move.ts";
import { commitUnder, ownCommitsSince, stepsOf } from "../../workspace/git/heads.ts";
import { pathsAsCommitted } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** A capture's own changes on top of HEAD. It writes to the store only. */
export async function ownChangesOn(
  workspace: Workspace,
  { capture, scan }: { capture: CaptureRecord; scan: Snapshot },
  head: GitHead,
  labels: SideLabels,
): Promise<{ snapshot: Snapshot; conflicts: string[] }> {
  const move = { from: await startOfOwnChanges(workspace, capture, head), to: head.commit };
  const { whole, partly } = await landedInheritance(workspace, capture);
  const merge = (bases: LaterBases): ReturnType<typeof applyMove> =>
    applyMove(workspace, { move, files: capture, scan, bases }, labels);
  const merged = await merge(whole);
  // Of a file that was committed in part, the rest is still the thread's, unless the two cannot be told apart.
  const entangled = [...partly].filter(([path]) => merged.conflicts.includes(path));
  return entangled.length > 0 ? merge(new Map([...whole, ...entangled])) : merged;
}

/** The files with uncommitted work that a capture shares with a line which then committed it, as the two shared them. */
async function landedInheritance(
  workspace: Workspace,
  capture: CaptureRecord,
): Promise<Record<"whole" | "partly", LaterBases>> {
  const { history, repository } = workspace;
  const [whole, partly]: [LaterBases, LaterBases] = [new Map(), new Map()];
  const start = commitUnder(capture) ?? null;
  const made = new Set(ownCommitsSince(stepsOf(history), commitUnder(capture)));
  // The last commit from each shared capture has the last word on its files.
  const occasions = new Map<
    CaptureRecord,
    { source: CaptureRecord; commit: string; after?: CaptureRecord }
  >();
  for (const move of history.headMoves) {
    const [source, commit] = [history.capture(move.capture), move.commits.findLast((each) => made.has(each))];
    const shared = commit && commonAncestor(history, capture, source);
    if (source && commit && shared)
      occasions.set(shared, { source, commit, after: history.capture(move.after) });
  }
  for (const [shared, { source, commit, after }] of occasions) {
    const inherited = await uncommittedIn(workspace, shared);
    // An earlier carry has taken some of it out.
    if (commitUnder(shared) !== start)
      for (const path of await asCommitted(workspace, capture, start, inherited.keys()))
        inherited.delete(path);
    const touched = new Set((await changesBetween(repository.git, start, commit)).map(({ path }) => path));
    // Work that was thrown away or stashed there, with nothing of it committed, is still this thread's.
    if (![...inherited.keys()].some((path) => touched.has(path))) continue;
    const clean = new Set([
      ...(await asCommitted(workspace, source, commit, inherited.keys())),
      ...(after ? await asCommitted(workspace, after, commitUnder(after) ?? null, inherited.keys()) : []),
    ]);
    for (const [path, version] of inherited) {
      if (clean.has(path)) whole.set(path, version);
      else if (touched.has(path)) partly.set(path, version);
    }
  }
  return { whole, partly };
}

/** The files in which a capture differs from the commit under it. Undefined stands for one that it lacks. */
async function uncommittedIn(workspace: Workspace, capture: CaptureRecord): Promise<LaterBases> {
  const commit = commitUnder(capture) ?? null;
  const files = new Map<string, CommittedFile | undefined>(
    await committedFiles(workspace.repository.git, commit),
  );
  for (const { path } of await listFiles(workspace.objects, capture.tree)) files.set(path, files.get(path));
  const same = await pathsAsCommitted(workspace, capture.tree, { commit, files });
  const paths = await filterPaced(
    files.keys(),
    (path) => !same.has(path) && files.get(path)?.mode !== "submodule",
  );
  return new Map(paths.map((path) => [path, fileAt(workspace.objects, capture.tree, path)]));
}

async function asCommitted(
  workspace: Workspace,
  { tree }: CaptureRecord,
  commit: string | null,
  paths: Iterable<string>,
): Promise<Set<string>> {
  const files = await committedAt(workspace.repository.git, commit, [...paths]);
  return pathsAsCommitted(workspace, tree, { commit, files });
}

/** A thread's own changes include what was committed along it, as far as today's HEAD lacks those commits. */
async function startOfOwnChanges(
  { history, repository }: Workspace,
  capture: CaptureRecord,
  head: GitHead,
): Promise<string | null> {
  let start = commitUnder(capture) ?? null;
  const own = new Set(stepsOf(history).flatMap(({ commit, kind }) => (kind === "commit" ? [commit] : [])));
  const line = lineTo(history, capture);
  // No step was seen of commits that were made elsewhere. There, all are the thread's that git did not bring.
  const isCopied = line.some(({ thread }) => history.thread(thread)?.owner);
  const brought = new Set(
    line.filter(({ kind, author }) => kind === "start" || author.type === "git").map(commitUnder),
  );
  const isOwn = (commit: string): boolean => own.has(commit) || (isCopied && !brought.has(commit));
  if (!start || !head.commit || !isOwn(start)) return start;
  const parents = await commitsMissingFrom(repository.git, head.commit, start);
  const passed = new Set(line.map(commitUnder));
  for (let at: string | undefined = start; at && isOwn(at); at = parents.get(at)) {
    const parent = parents.get(at);
    if (parent && passed.has(parent)) start = parent;
  }
  return start;
}

/** From a capture up to its thread's root. */
function lineTo(history: History, last: CaptureRecord): CaptureRecord[] {
  const { root } = homeOf(history, last);
  const line = [...ancestry(history, last)];
  return line.slice(0, line.findIndex(({ id }) => id === root) + 1 || undefined);
}
