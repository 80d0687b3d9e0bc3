import { eventsBetween, turnUpTo } from "../../history/lineage.ts";
import { findTarget, onThread, type ThreadCapture } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { ExportedBranch } from "../../protocol/operations/git.ts";
import { authorName, subjectFrom } from "../../protocol/phrases.ts";
import type { Author, CaptureRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import { branchesOf, createBranch, requireNewBranch, writeCommit } from "../../repository/commits.ts";
import type { Context } from "../../workspace/context.ts";
import { applyMove } from "../../workspace/git/apply-move.ts";
import { commitUnder, stepsOf, wayFrom } from "../../workspace/git/heads.ts";
import { inStaging, requireLayout } from "../../workspace/git/versions.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { baseOf, describeExport, placeToExport, snapshotStager } from "./exporting.ts";

/** Files that may become a commit, with the authors of the changes since the candidate before. */
interface CommitCandidate {
  files: Snapshot;
  authors: Author[];
  /** The capture that ended its turn. */
  turn?: string;
}

export async function exportBranch(
  context: Context,
  { thread: name, branch, commits: granularity, message, subjects = [] }: Parsed<"exportBranch">,
): Promise<ExportedBranch> {
  const { workspace, signal } = context;
  const { repository } = workspace;
  const { git } = repository;
  requireLayout(workspace);
  await requireNewBranch(git, branch, repository.head()?.branch ?? null);
  const place = await placeToExport(context, name);
  const base = baseOf(workspace, place.capture);
  const candidates = await commitCandidates(workspace, place, granularity);

  return inStaging(workspace, base, async (staging) => {
    const stage = await snapshotStager(workspace, staging, base);
    const trees: (Omit<CommitCandidate, "files"> & { tree: string })[] = [];
    const baseTree = await staging.stage([], []);
    for (const { files, ...candidate } of candidates) {
      signal.throwIfAborted();
      const tree = await stage(files);
      if (tree !== (trees.at(-1)?.tree ?? baseTree)) trees.push({ tree, ...candidate });
    }
    const commits: ExportedBranch["commits"] = [];
    for (const [at, { tree, authors, turn }] of trees.entries()) {
      // Prompts would make better subjects, but a conversation is private and a commit is for sharing.
      const [title = "", ...body] = (message ?? place.thread.name).split(/\r?\n/);
      const subject =
        subjects.find(({ capture }) => capture === turn)?.subject ??
        (trees.length > 1 ? `${title} (${at + 1}/${trees.length})` : title);
      const text = [subject, body.join("\n").trim(), trailers(authors)].filter(Boolean).join("\n\n");
      commits.push({ id: await writeCommit(git, tree, commits.at(-1)?.id ?? base, `${text}\n`), subject });
    }
    const last = commits.at(-1)?.id;
    if (!last)
      throw new Failure(
        "invalid_argument",
        `"${name}" has no changes to commit, so no branch was made.`,
        "Choose a thread that has some.",
      );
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
    candidates.push({ files, authors, turn: capture.id });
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

export async function previewExport(
  { workspace }: Context,
  { thread }: Parsed<"previewExport">,
): Promise<Value<"previewExport">> {
  const { history, repository } = workspace;
  requireLayout(workspace);
  const turns = uncommitted(workspace, onThread(history, findTarget(history, thread))).filter(
    ({ kind, changedInTurn }) => kind === "turn" && changedInTurn !== 0,
  );
  return {
    turns: turns.map((capture) => ({
      capture: capture.id,
      subject: subjectFrom(turnUpTo(history, capture).find(({ kind }) => kind === "prompt")?.label ?? ""),
    })),
    branches: await branchesOf(repository.git, repository.head()?.branch ?? null),
  };
}
