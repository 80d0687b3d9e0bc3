import { type Pace, pacer } from "../../base/pace.ts";
import type { Storage } from "../../protocol/operations/storage.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import { eraseUnreachable, packEverything } from "../../store/packing.ts";
import { sizeOfParts, storedSizes } from "../../store/sizes.ts";
import type { Context } from "../../workspace/context.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { keepNamedObjects, namedObjects } from "./named-objects.ts";
import { faultsOf, survey } from "./verify.ts";

const LARGEST_PATHS = 10;

export async function storage(
  { workspace, signal }: Context,
  { repack }: { repack?: boolean },
): Promise<Storage> {
  if (repack) await dropUnnamedObjects(workspace, signal);
  return workspace.packer.withoutPacking(async () => {
    const { store, history } = workspace;
    if (repack) await packEverything(workspace.objects, signal);
    const parts = await sizeOfParts(store);
    return {
      store: store.directory,
      bytes: Object.values(parts).reduce((sum, bytes) => sum + bytes),
      parts,
      captures: history.captures.length,
      largest: await largestPaths(workspace, signal),
    };
  });
}

/** Fewer bytes than this are not worth stopping all other work for, and reading every file again. */
const WORTH_DROPPING_BYTES = 256 * 1024;

/** Deletes what a killed capture or a preview stored and no record names. It waits for a time with no turn. */
async function dropUnnamedObjects(workspace: Workspace, signal: AbortSignal): Promise<void> {
  const { objects, packer, store, turns } = workspace;
  const unnamedBytes = await packer.withoutPacking(async () => {
    const sizes = await storedSizes(objects, signal);
    for (const { id } of await namedObjects(workspace)) sizes.delete(id);
    await forEachCapturedFile(workspace, pacer(signal), (_path, id) => sizes.delete(id));
    return [...sizes.values()].reduce((sum, bytes) => sum + bytes, 0);
  });
  // After damage to the log, such objects may be all that is left of someone's work.
  if (unnamedBytes < WORTH_DROPPING_BYTES || turns.all().length > 0 || store.log.wasMended) return;
  await workspace.lockAlone(async (folder) => {
    if (faultsOf(await survey(workspace, signal)).length > 0) return;
    await folder.forget();
    await keepNamedObjects(workspace);
    await eraseUnreachable(objects);
  });
}

/** Contents that several paths share count for the first. */
async function largestPaths(workspace: Workspace, signal: AbortSignal): Promise<Storage["largest"]> {
  const uncounted = await storedSizes(workspace.objects, signal);
  const uses = new Map<string, Storage["largest"][number]>();
  await forEachCapturedFile(workspace, pacer(signal), (path, id) => {
    const size = uncounted.get(id);
    if (size === undefined) return;
    uncounted.delete(id);
    const { bytes = 0, versions = 0 } = uses.get(path) ?? {};
    uses.set(path, { path, bytes: bytes + size, versions: versions + 1 });
  });
  return [...uses.values()].sort((a, b) => b.bytes - a.bytes).slice(0, LARGEST_PATHS);
}

/** Visits every version of every captured file at least once, and skips the trees that captures share. */
export async function forEachCapturedFile(
  { history, objects }: Workspace,
  pace: Pace,
  visit: (path: string, id: ObjectId) => void,
): Promise<void> {
  const seen = new Set<string>();
  const walk = async (tree: ObjectId, folder: string): Promise<void> => {
    seen.add(tree + folder);
    await pace();
    for (const { name, mode, id } of (await unlessLost(() => objects.readTree(tree))) ?? []) {
      if (mode !== "tree") visit(folder + name, id);
      else if (!seen.has(`${id}${folder}${name}/`)) await walk(id, `${folder}${name}/`);
    }
  };
  for (const { tree } of history.allCaptures()) if (!seen.has(tree)) await walk(tree, "");
}
