import type { Low } from "lowdb";
import { eraseUnreachable } from "../../store/packing.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { eraseFromSandboxes } from "../../workspace/sandboxes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { keepNamedObjects } from "./named-objects.ts";

/**
 * Deletes the bytes of every purge that is logged and not known to be finished. Each step can be done again,
 * so a purge that a crash cut short is finished by the next host. Nothing else may run meanwhile.
 */
export async function finishErasing(folder: LockedFolder): Promise<void> {
  const { workspace } = folder;
  const paths = await unerasedPaths(workspace);
  if (paths.length === 0) return;
  const { store, objects, history } = workspace;

  await folder.forget();
  for (const path of paths) await eraseFromSandboxes(workspace, path);
  store.dropCopies();

  await keepNamedObjects(workspace);
  await eraseUnreachable(objects);
  await (await progress(workspace)).update((state) => (state.erased = history.purges.at(-1)?.time ?? 0));
}

/** The paths whose purge is logged, while their bytes may still be in the store. */
export async function unerasedPaths(workspace: Workspace): Promise<string[]> {
  const { purges } = workspace.history;
  if (purges.length === 0) return [];
  const { erased } = (await progress(workspace)).data;
  return purges
    .slice(purges.findLastIndex(({ time }) => time === erased) + 1)
    .flatMap(({ path }) => path ?? []);
}

/** `erased` is the time of the last purge that was finished. */
function progress({ store }: Workspace): Promise<Low<{ erased: number }>> {
  return store.state("purges", { erased: 0 });
}
