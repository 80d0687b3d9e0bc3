import { eventsBetween } from "../../history/lineage.ts";
import { findTarget, onThread, type ThreadCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { ExportedBranch } from "../../protocol/operations/git.ts";
import { authorName } from "../../protocol/phrases.ts";
import type { Author, CaptureRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed } from "../../protocol/table.ts";
import { createBranch, requireNewBranch, writeCommit } from "../../repository/commits.ts";
import type { Context } from "../../workspace/context.ts";
import { applyMove } from "../../workspace/git/apply-move.ts";
import { commitUnder, stepsOf, wayFrom } from "../../workspace/git/heads.ts";
import { inStaging, requireLayout } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { baseOf, describeExport, snapshotStager } from "./exporting.ts";

/** Files that may become a commit, with the authors of the changes since the candidate before. */
interface CommitCandidate {
  files: Snapshot;
  authors: Author[];
}

export async function exportBranch(
  { workspace, signal }: Context,
  { thread: name, branch, commits: granularity, message }: Parsed<"exportBranch">,
): Promise<ExportedBranch> {
  const { history, repository } = workspace;
  const { git } = repository;
  const place = onThread(history, findTarget(history, name));
  requireLayout(workspace);
  await requireNewBranch(git, branch, repository.head()?.branch ?? null);
  const base = baseOf(workspace, place.capture);
  const candidates = await commitCandidates(workspace, place, granularity);

  return inStaging(workspace, base, async (staging) => {
    const stage = await snapshotStager(workspace, staging, base);
    const trees: { tree: string; authors: Author[] }[] = [];
    const baseTree = await staging.stage([], []);
    for (const { files, authors } of candidates) {
      signal.throwIfAborted();
      const tree = await stage(files);
      if (tree !== (trees.at(-1)?.tree ?? baseTree)) trees.push({ tree, authors });
    }
    const commits: ExportedBranch["commits"] = [];
    for (const [at, { tree, authors }] of trees.entries()) {
      // Prompts would make better subjects, but a conversation is private and a commit is for sharing.
      const [title = "", ...body] = (message ?? place.thread.name).split(/\r?\n/);
      const subject = trees.length > 1 ? `${title} (${at + 1}/${trees.length})` : title;
      const text = [subject, body.join("\n").trim(), trailers(authors)].filter(Boolean).join("\n\n");
      commits.push({ id: await writeCommit(git, tree, commits.at(-1)?.id ?? base, `${text}\n`), subject });
    }
    const last = commits.at(-1)?.id ?? base;
    if (!last)
      throw new Failure("invalid_argument", `"${name}" has no files to commit.`, "Capture some first.");
    await createBranch(git, branch, last);
    return { ...(await describeExport(workspace, staging, base)), branch, commits };
  });
}

/** The tip, and with `turns` each turn before it whose work is not committed yet. */
async function commitCandidates(
  workspace: Workspace,
  { thread, capture: tip }: ThreadCapture,
  granularity: "one" | "turns",
): Promise<CommitCandidate[]> {
  const candidates: CommitCandidate[] = [];
  let authors: Author[] = [];
  for (const capture of uncommitted(workspace, { thread, capture: tip })) {
    if (capture.id !== thread.root && capture.changed > 0) authors.push(capture.author);
    const files =
      granularity === "turns" && capture.kind === "turn" && (await rebasedOnTip(workspace, capture, tip));
    if (!files) continue;
    candidates.push({ files, authors });
    authors = [];
  }
  return [...candidates, { files: tip, authors }];
}

/** The captures that lead to the tip, since the last commit of one's own. Oldest first. */
function uncommitted({ history }: Workspace, { thread, capture: tip }: ThreadCapture): CaptureRecord[] {
  const all = stepsOf(history);
  const steps = all.slice(0, all.findLastIndex(({ commit }) => commit === commitUnder(tip)) + 1);
  const captures = eventsBetween(history, thread.root, tip.id).filter((event) => event.type === "capture");
  const lastCommitted = captures.findLastIndex((capture) => {
    const commit = commitUnder(capture);
    return commit === undefined
      ? tip.git !== undefined
      : commit !== commitUnder(tip) && wayFrom(steps, commit).some(({ kind }) => kind === "commit");
  });
  return captures.slice(lastCommitted + 1);
}

/** A turn's files on top of the tip's commit. One that conflicts with it goes into the next commit instead. */
async function rebasedOnTip(
  workspace: Workspace,
  turn: CaptureRecord,
  tip: CaptureRecord,
): Promise<Snapshot | undefined> {
  const move = { from: commitUnder(turn) ?? null, to: commitUnder(tip) ?? null };
  if (move.from === move.to) return turn;
  const { snapshot, conflicts } = await workspace.lock(() =>
    applyMove(workspace, { move, files: turn, scan: tip }),
  );
  return conflicts.length > 0 ? undefined : snapshot;
}

function trailers(authors: Author[]): string {
  const names = authors.filter(({ type }) => type === "agent").map(authorName);
  return [...new Set(names)].map((name) => `Assisted-by: ${name.replaceAll(/\s+/g, " ")}`).join("\n");
}
