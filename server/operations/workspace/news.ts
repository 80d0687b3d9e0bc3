import { isDeepStrictEqual } from "node:util";
import { readManifest } from "../../files/manifest.ts";
import { diffTrees } from "../../files/trees.ts";
import { knowledgeOf } from "../../history/knowledge.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { FileChange } from "../../protocol/snapshot.ts";
import { isVisiting } from "./position.ts";
import type { Scan } from "./scan.ts";
import type { Workspace } from "./workspace.ts";

/** How the folder's files differ from the present capture. A file that is now left out was not deleted. */
export function pendingChanges({ history, objects }: Workspace, scan: Scan): FileChange[] {
  const changes = diffTrees(objects, history.present?.tree ?? null, scan.tree);
  const isSkipped = skipTest(scan);
  return changes
    .filter(({ path, status }) => status !== "deleted" || !isSkipped(path))
    .map(({ path, status }) => ({ path, status }));
}

/** Whether the folder holds anything that the present capture would not bring back. */
export async function hasEdits(workspace: Workspace, scan: Scan): Promise<boolean> {
  const { present } = workspace.history;
  if (!present || pendingChanges(workspace, scan).length > 0) return true;
  if (present.manifest === scan.manifest) return false;
  const isSkipped = skipTest(scan);
  const [before, now] = await Promise.all([
    readManifest(workspace.objects, present.manifest),
    readManifest(workspace.objects, scan.manifest),
  ]);
  const comparable = (modes: Record<string, number>): Map<string, number> =>
    new Map(Object.entries(modes).filter(([path]) => !isSkipped(path)));
  return !isDeepStrictEqual(comparable(before.modes), comparable(now.modes));
}

/** Whether something is left out that neither the present capture nor the way here knew of. */
export async function hasNewSkips({ history, objects }: Workspace, scan: Scan): Promise<boolean> {
  const manifests = [history.present?.manifest ?? null, history.journal.position?.arrivedWith ?? null];
  if (manifests.includes(scan.manifest)) return false;
  const known = new Set<string>();
  for (const id of manifests)
    for (const { path } of (await readManifest(objects, id)).skipped) known.add(path);
  return scan.skipped.some(({ path }) => !known.has(path));
}

/** Whether the thread's knowledge has a revision that its tip does not name. */
export function hasNewKnowledge(workspace: Workspace): boolean {
  const { history } = workspace;
  return !isVisiting(workspace) && history.present?.knowledge !== knowledgeOf(history, history.current);
}

function skipTest({ skipped }: Scan): (path: string) => boolean {
  let paths: Set<string> | undefined;
  return (path) => isCoveredBy((paths ??= new Set(skipped.map((skip) => skip.path))), path);
}
