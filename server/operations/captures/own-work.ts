import { differences } from "../../files/differences.ts";
import { diffTrees, editTree, fileChanges } from "../../files/trees.ts";
import { capturesSince } from "../../history/lineage.ts";
import type { Span } from "../../protocol/comparison.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { FileChange, FileVersion, ObjectId } from "../../protocol/snapshot.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Two trees that differ by somebody's work and by nothing else. */
export interface OwnWork {
  before: ObjectId;
  after: ObjectId;
  files: FileChange[];
  spans: Span[];
}

/** What was done from `base` down to `tip`, without what git changed on the way. */
export async function workBetween(
  workspace: Workspace,
  base: CaptureRecord,
  tip: CaptureRecord,
): Promise<OwnWork> {
  const known = workspace.cached(knownWork);
  const key = `${base.id} ${tip.id}`;
  const work = known.get(key) ?? (await findWork(workspace, base, tip));
  if (known.size >= REMEMBERED) known.clear();
  known.set(key, work);
  return work;
}

/** Answers are kept, since a search asks about the same threads again with every key that is typed. */
const knownWork = (): Map<string, OwnWork> => new Map();
const REMEMBERED = 100;

async function findWork(workspace: Workspace, base: CaptureRecord, tip: CaptureRecord): Promise<OwnWork> {
  const { history, objects } = workspace;
  const line = capturesSince(history, base, tip);
  const { before, after, spans } = line.some(({ author }) => author.type === "git")
    ? await withoutGit(workspace, line, tip.tree)
    : { before: base.tree, after: tip.tree, spans: [] };
  const { changes, skipped } = await differences(
    objects,
    { tree: before, manifest: null },
    { ...tip, tree: after },
  );
  return {
    before:
      skipped.length > 0
        ? await editTree(objects, before, new Map(skipped.map(({ path }) => [path, null])))
        : before,
    after,
    files: fileChanges(changes),
    spans,
  };
}

/** Each path that was worked on, as it was before the first such change and after the last. */
async function withoutGit(
  { history, objects }: Workspace,
  line: CaptureRecord[],
  tree: ObjectId,
): Promise<Omit<OwnWork, "files">> {
  const first = new Map<string, FileVersion | null>();
  const last = new Map<string, FileVersion | null>();
  const spans = new Map<string, Span>();
  for (const capture of line.filter(({ author }) => author.type !== "git")) {
    const parent = history.captureBefore(capture);
    for (const { path, before, after } of await diffTrees(objects, parent?.tree ?? null, capture.tree)) {
      if (!first.has(path)) first.set(path, before ?? null);
      last.set(path, after ?? null);
      if (parent) spans.set(path, { path, from: spans.get(path)?.from ?? parent.id, to: capture.id });
    }
  }
  return {
    before: await editTree(objects, tree, first),
    after: await editTree(objects, tree, last),
    spans: [...spans.values()],
  };
}
