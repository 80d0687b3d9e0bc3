import { isDeepStrictEqual } from "node:util";
import type { Scan } from "../files/directory.ts";
import { readManifest } from "../files/manifest.ts";
import { foldersHolding } from "../files/paths.ts";
import { despiteLosses, diffTrees, fileChanges, type TreeReader } from "../files/trees.ts";
import { knowledgeOf } from "../history/lookup.ts";
import { isCoveredBy } from "../protocol/paths.ts";
import type { FileChange, ObjectId } from "../protocol/snapshot.ts";
import { unlessLost } from "../store/lost.ts";
import type { ObjectStore } from "../store/objects.ts";
import { isVisiting } from "./position.ts";
import type { Workspace } from "./workspace.ts";

/** How the folder's files differ from the present capture. */
export function pendingChanges({ history, objects }: Workspace, scan: Scan): Promise<FileChange[]> {
  return editsSince(despiteLosses(objects), history.present?.tree ?? null, scan);
}

/** Whether the folder holds anything that the present capture would not bring back, as a damaged one would not. */
export async function hasEdits({ history: { present }, objects }: Workspace, scan: Scan): Promise<boolean> {
  if (!present) return true;
  const differs = async (): Promise<boolean> =>
    (await editsSince(objects, present.tree, scan)).length > 0 ||
    hasOtherModes(objects, present.manifest, scan);
  return (await unlessLost(differs)) ?? true;
}

/** Whether something is left out that neither the present capture nor the way here knew of. */
export async function hasNewSkips({ history, objects }: Workspace, scan: Scan): Promise<boolean> {
  const manifests = [history.present?.manifest ?? null, history.journal.position?.arrivedWith ?? null];
  if (manifests.includes(scan.manifest)) return false;
  const known = new Set<string>();
  for (const id of manifests) {
    const manifest = await unlessLost(() => readManifest(objects, id));
    for (const { path } of manifest?.skipped ?? []) known.add(path);
  }
  return scan.skipped.some(({ path }) => !known.has(path));
}

/** Whether the thread's knowledge has a revision that its tip does not name. */
export function hasNewKnowledge(workspace: Workspace): boolean {
  const { history } = workspace;
  return !isVisiting(workspace) && history.present?.knowledge !== knowledgeOf(history, history.current);
}

/** A file was not deleted if it is left out now, or if a folder that holds something left out is in its place. */
async function editsSince(objects: TreeReader, tree: ObjectId | null, scan: Scan): Promise<FileChange[]> {
  const isSkipped = skipTest(scan);
  let occupied: Set<string> | undefined;
  const isOccupied = (path: string): boolean =>
    (occupied ??= foldersHolding(scan.skipped.map((skip) => skip.path))).has(path);
  const isEdit = ({ path, status }: FileChange): boolean =>
    status !== "deleted" || !(isSkipped(path) || isOccupied(path));
  return fileChanges((await diffTrees(objects, tree, scan.tree)).filter(isEdit));
}

async function hasOtherModes(objects: ObjectStore, manifest: ObjectId | null, scan: Scan): Promise<boolean> {
  if (manifest === scan.manifest) return false;
  const isSkipped = skipTest(scan);
  const modesOf = async (id: ObjectId | null): Promise<Map<string, number>> =>
    new Map(Object.entries((await readManifest(objects, id)).modes).filter(([path]) => !isSkipped(path)));
  return !isDeepStrictEqual(await modesOf(manifest), await modesOf(scan.manifest));
}

function skipTest({ skipped }: Scan): (path: string) => boolean {
  let paths: Set<string> | undefined;
  return (path) => isCoveredBy((paths ??= new Set(skipped.map((skip) => skip.path))), path);
}
