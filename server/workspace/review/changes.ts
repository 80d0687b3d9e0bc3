/** What one change of files does to the pending hunks. */
import { pace } from "../../base/pace.ts";
import { type Manifest, readManifest } from "../../files/manifest.ts";
import { editSnapshot } from "../../files/merge.ts";
import { despiteLosses, diffTrees } from "../../files/trees.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { CaptureRecord, FileHunks, KeepRecord } from "../../protocol/records.ts";
import type { FileVersion, ObjectId, Snapshot } from "../../protocol/snapshot.ts";
import { changesBetween } from "../../repository/commits.ts";
import { hunkId, idOf, uncommitted } from "../../review/hunks.ts";
import { textOf } from "../../review/lines.ts";
import {
  afterAgentsChange,
  afterOthersChange,
  keep,
  type Pending,
  type PendingFile,
  readText,
  reviewablesOf,
  undo,
  withHunks,
} from "../../review/pending-file.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Move } from "../git/heads.ts";
import { pathsAsCommitted } from "../git/versions.ts";
import type { Workspace } from "../workspace.ts";

/** `pending` with a new value for some paths. A file that damage took can no longer be reviewed. */
export async function updated<Item extends { path: string }>(
  pending: Pending,
  items: readonly Item[],
  update: (
    file: PendingFile | undefined,
    item: Item,
  ) => PendingFile | undefined | Promise<PendingFile | undefined>,
): Promise<Pending> {
  if (items.length === 0) return pending;
  const result = new Map(pending);
  for (const item of items) {
    await pace();
    const file = await unlessLost(async () => update(result.get(item.path), item));
    if (file) result.set(item.path, file);
    else result.delete(item.path);
  }
  return result;
}

/** Adds what an agent changed between two captures. */
export async function withAgentsChanges(
  { objects }: Workspace,
  pending: Pending,
  before: CaptureRecord,
  after: CaptureRecord,
): Promise<Pending> {
  const manifestOf = async ({ manifest }: Snapshot): Promise<Manifest | undefined> =>
    unlessLost(() => readManifest(objects, manifest));
  const [old, now] = [await manifestOf(before), await manifestOf(after)];
  const leftOut = new Set([old, now].flatMap((manifest) => manifest?.skipped.map(({ path }) => path) ?? []));
  const named = after.review?.named && new Set(after.review.named);
  return updated(
    pending,
    await diffTrees(despiteLosses(objects), before.tree, after.tree),
    (file, change) => {
      const { path } = change;
      // A file that one side left out was neither added nor deleted.
      if (change.status !== "modified" && isCoveredBy(leftOut, path)) return undefined;
      const original = change.before && { mode: change.before.mode, permissions: old?.modes[path] };
      return afterAgentsChange(objects, file ?? { base: change.before, hunks: [], original }, change.after, {
        turns: after.turn ? [after.turn] : [],
        ids: [hunkId(after.id, path)],
        ...(named?.has(path) === false && { uncertain: true }),
      });
    },
  );
}

/** Follows what a person or git changed between two trees. Hunks go with a file that was only renamed. */
export async function withOthersChanges(
  { objects }: Workspace,
  pending: Pending,
  from: ObjectId,
  to: ObjectId,
): Promise<Pending> {
  if (pending.size === 0) return pending;
  const changes = await diffTrees(despiteLosses(objects), from, to);
  const touched = changes.filter(({ path }) => pending.has(path));
  const gone = new Map(touched.filter(({ after }) => !after).map(({ path, before }) => [before?.id, path]));
  const renames = changes.flatMap(({ path, before, after }) => {
    const old = before ? undefined : gone.get(after?.id);
    return old !== undefined && gone.delete(after?.id) ? { path, file: pending.get(old) } : [];
  });
  const edited = await updated(
    pending,
    touched,
    (file, { after }) => file && afterOthersChange(objects, file, after),
  );
  return updated(edited, renames, (_, { file }) => file);
}

export function withoutKept(pending: Pending, keeps: readonly KeepRecord[]): Promise<Pending> {
  const files = keeps.flatMap((record) => record.files);
  return updated(pending, files, (file, { ranges }) => file && keep(file, ranges));
}

/** Takes out the hunks of `tree` that git's commits brought in between two values of HEAD. */
export async function withoutCommitted(
  workspace: Workspace,
  pending: Pending,
  tree: ObjectId,
  { from, to }: Move,
): Promise<Pending> {
  if (pending.size === 0 || from === to) return pending;
  const { objects, repository } = workspace;
  try {
    const changes = (await changesBetween(repository.git, from, to)).filter(({ path }) => pending.has(path));
    const files = new Map(changes.map(({ path, after }) => [path, after]));
    const asCommitted = await pathsAsCommitted(workspace, tree, { commit: to, files });
    return await updated(pending, changes, async (file, { path, after }) => {
      if (!file || asCommitted.has(path)) return undefined;
      if (file.whole || !after) return file;
      const text = await readText(objects, file.base);
      const committed = textOf(await repository.git.bytes(["cat-file", "blob", after.id]));
      return text && committed ? withHunks(file, uncommitted(file.hunks, text.lines, committed.lines)) : file;
    });
  } catch (error) {
    // Git prunes commits that a rebase replaced, and review has to go on without them.
    if (!(error instanceof Failure)) throw error;
    return pending;
  }
}

/** `files` without some of their pending hunks. */
export async function withoutHunks(
  { objects }: Workspace,
  files: Snapshot,
  pending: Pending,
  chosen: readonly FileHunks[],
): Promise<{ snapshot: Snapshot; blocked: string[] }> {
  const edits = new Map<string, FileVersion | null>();
  const modes = new Map<string, number>();
  for (const { path, ranges } of chosen) {
    const file = pending.get(path);
    if (!file) continue;
    edits.set(path, (await undo(objects, file, ranges)).version ?? null);
    if (file.whole && file.original?.permissions !== undefined) modes.set(path, file.original.permissions);
  }
  return editSnapshot(objects, files, edits, modes);
}

/** The hunks whose ids begin with these, by file. */
export function hunksById(pending: Pending, ids: readonly string[]): FileHunks[] {
  const all = [...pending].flatMap(([path, file]) =>
    reviewablesOf(file).map((hunk) => ({ path, id: idOf(hunk), lines: hunk.lines })),
  );
  const byId = new Map(all.map((hunk) => [hunk.id, hunk]));
  const chosen = new Map<string, FileHunks>();
  for (const id of ids) {
    const [hunk, other] = byId.has(id) ? [byId.get(id)] : all.filter((each) => each.id.startsWith(id));
    if (other)
      throw new Failure("invalid_argument", `"${id}" begins several hunks' ids.`, "Give more of the id.");
    if (!hunk) {
      throw new Failure(
        "conflict",
        `There is no hunk "${id}" now. It has changed or was dealt with since it was listed.`,
        "List the hunks again.",
      );
    }
    const { path, lines } = hunk;
    chosen.set(path, {
      path,
      ranges: lines && [...(chosen.get(path)?.ranges ?? []), [lines.start, lines.count]],
    });
  }
  return [...chosen.values()];
}
