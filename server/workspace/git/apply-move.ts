import { readManifest } from "../../files/manifest.ts";
import { mergeSnapshots, takePaths } from "../../files/merge.ts";
import type { SideLabels } from "../../files/merge-lines.ts";
import { editTree, fileAt } from "../../files/trees.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { FileVersion, ObjectId, Snapshot } from "../../protocol/snapshot.ts";
import { type CommittedChange, changesBetween, committedAt, sparsePaths } from "../../repository/commits.ts";
import type { Workspace } from "../workspace.ts";
import type { Move } from "./heads.ts";
import { type CommitSide, importFiles, pathsAsCommitted } from "./versions.ts";

export interface MoveInput {
  move: Move;
  /** Files from before the move. */
  files: Snapshot;
  /** The folder now, which mostly has what git wrote and saves asking git for it. */
  scan: Snapshot;
  bases?: LaterBases;
}

/** Files whose changes count from these versions, and not from the commit that the move began at. */
export type LaterBases = Map<string, FileVersion | undefined>;

/** The files from just before a move are not known where HEAD took other steps first. */
export type MoveEvidence = Omit<MoveInput, "files"> & Partial<Pick<MoveInput, "files">>;

/** `files` with a move's changes merged in, three-way. It writes to the store only. */
export async function applyMove(
  workspace: Workspace,
  { move, files, scan, bases = new Map() }: MoveInput,
  labels?: SideLabels,
): Promise<{ snapshot: Snapshot; conflicts: string[] }> {
  const { objects, repository } = workspace;
  const all = await changesBetween(repository.git, move.from, move.to);
  const moved = new Set(all.map(({ path }) => path));
  const unmoved = await committedAt(
    repository.git,
    move.to,
    [...bases.keys()].filter((path) => !moved.has(path)),
  );
  const rebased = Array.from(unmoved, ([path, file]) => ({ path, before: file, after: file }));
  const changes = await capturable(workspace, [...all, ...rebased], [files, scan]);
  const fromCommit = sideOf(
    move,
    changes.filter(({ path }) => !bases.has(path)),
    "before",
  );
  const untouched = await pathsAsCommitted(workspace, files.tree, fromCommit);
  const asChecked = await pathsAsCommitted(workspace, scan.tree, sideOf(move, changes, "after"));
  const base = await versionsOf(workspace, fromCommit, { tree: files.tree, paths: untouched });
  for (const { path } of changes) {
    const version = bases.get(path);
    if (version) base.set(path, version);
  }
  const theirs = await versionsOf(workspace, sideOf(move, changes, "after"), {
    tree: scan.tree,
    paths: asChecked,
  });

  const edited = changes.filter(({ path }) => !untouched.has(path));
  const ours = await editTree(objects, files.tree, followRenames(workspace, files.tree, edited, base));
  for (const { path, renamedTo } of edited)
    await matchLineEndings(workspace, ours, renamedTo ?? path, [base, theirs]);
  const partial = async (versions: Versions): Promise<Snapshot> => ({
    tree: await editTree(objects, null, versions),
    manifest: null,
  });
  const sides = {
    base: await partial(base),
    ours: { tree: ours, manifest: files.manifest },
    theirs: await partial(theirs),
  };
  const { snapshot, conflicts } = await mergeSnapshots(objects, sides, labels);
  // A commit names a submodule's commit and none of its files, so those stay as the folder has them.
  const submodules = all.filter(isSubmodule).map(({ path }) => path);
  return {
    snapshot: submodules.length > 0 ? await takePaths(objects, snapshot, scan, submodules) : snapshot,
    conflicts: conflicts.map(({ path }) => path),
  };
}

/** Whether the folder shows that a move rewrote it, which tells a hard reset from a soft one. */
export async function tookEffect(
  workspace: Workspace,
  { move, files, scan }: MoveEvidence,
): Promise<boolean> {
  const all = await changesBetween(workspace.repository.git, move.from, move.to);
  const changes = await capturable(workspace, all, files ? [files, scan] : [scan]);
  const rewritten = changes.filter(
    ({ path }) =>
      !files ||
      fileAt(workspace.objects, files.tree, path)?.id !== fileAt(workspace.objects, scan.tree, path)?.id,
  );
  const arrived = await pathsAsCommitted(workspace, scan.tree, sideOf(move, rewritten, "after"));
  if (arrived.size === 0) return false;
  const others = changes.filter(({ path }) => !arrived.has(path));
  const stayed = await pathsAsCommitted(workspace, scan.tree, sideOf(move, others, "before"));
  return arrived.size >= stayed.size;
}

type Versions = Map<string, FileVersion>;

function sideOf(move: Move, changes: CommittedChange[], side: "before" | "after"): CommitSide {
  return {
    commit: side === "before" ? move.from : move.to,
    files: new Map(changes.map((change) => [change.path, change[side]])),
  };
}

/** Leaves out what captures leave out, since its absence says nothing and its contents must not enter the store. */
async function capturable(
  workspace: Workspace,
  changes: CommittedChange[],
  snapshots: Snapshot[],
): Promise<CommittedChange[]> {
  const unknown = await sparsePaths(workspace.repository.git);
  for (const { manifest } of snapshots) {
    for (const { path } of (await readManifest(workspace.objects, manifest)).skipped) unknown.add(path);
  }
  const kept: CommittedChange[] = [];
  for (const change of changes) {
    if (isSubmodule(change) || isCoveredBy(unknown, change.path)) continue;
    const captured = snapshots.some(({ tree }) => fileAt(workspace.objects, tree, change.path));
    if (captured || !(await workspace.files.leftOut(change.path))) kept.push(change);
  }
  return kept;
}

function isSubmodule({ before, after }: CommittedChange): boolean {
  return before?.mode === "submodule" || after?.mode === "submodule";
}

/** A commit's files in the folder's form: from a tree that has some of them already, and the rest from git. */
async function versionsOf(
  workspace: Workspace,
  { commit, files }: CommitSide,
  known: { tree: ObjectId; paths: ReadonlySet<string> },
): Promise<Versions> {
  const missing = new Map([...files].filter(([path]) => !known.paths.has(path)));
  const versions = await importFiles(workspace, { commit, files: missing });
  for (const path of known.paths) {
    const found = fileAt(workspace.objects, known.tree, path);
    if (found) versions.set(path, found);
  }
  return versions;
}

/** Moves each edited file that git renamed, in `base` too, so that the edits go with it. Gives the edits to the tree. */
function followRenames(
  { objects }: Workspace,
  tree: ObjectId,
  edited: CommittedChange[],
  base: Versions,
): Map<string, FileVersion | null> {
  const edits = new Map<string, FileVersion | null>();
  for (const { path, renamedTo } of edited) {
    const [ours, original] = [fileAt(objects, tree, path), base.get(path)];
    if (!renamedTo || !ours || !original || fileAt(objects, tree, renamedTo)) continue;
    edits.set(path, null).set(renamedTo, ours);
    base.set(renamedTo, original).delete(path);
  }
  return edits;
}

/** Under `autocrlf` a file can be saved with other line endings than git writes, and every line would conflict. */
async function matchLineEndings(
  { objects }: Workspace,
  tree: ObjectId,
  path: string,
  sides: Versions[],
): Promise<void> {
  const ours = fileAt(objects, tree, path);
  const wanted = ours && lineEndingOf(await objects.readBlob(ours.id));
  if (!wanted) return;
  for (const versions of sides) {
    const version = versions.get(path);
    const bytes = version && (await objects.readBlob(version.id));
    const found = bytes && lineEndingOf(bytes);
    // Where the base agrees with ours, other endings on their side are a change like any other.
    if (found === wanted) return;
    if (!version || !bytes || !found) continue;
    const converted = Buffer.from(bytes.toString("latin1").replaceAll(found, wanted), "latin1");
    versions.set(path, { ...version, id: objects.putBlob(converted) });
  }
}

/** Undefined for binary files, and for those with both kinds or none. */
function lineEndingOf(bytes: Buffer): string | undefined {
  const endings = new Set(bytes.includes(0) ? [] : bytes.toString("latin1").match(/\r?\n/g));
  return endings.size === 1 ? [...endings][0] : undefined;
}
