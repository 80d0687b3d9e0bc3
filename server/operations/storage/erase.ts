import type { Low } from "lowdb";
import type { LogRecord, PurgeRecord } from "../../protocol/records.ts";
import { clearHookFailure } from "../../store/hook-failure.ts";
import { eraseUnreachable } from "../../store/packing.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { eraseFromSandboxes } from "../../workspace/sandboxes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { removeRulesWithSecrets } from "../turns/approvals.ts";
import { keepNamedObjects } from "./named-objects.ts";

/** What a purge has found to erase. */
export interface PurgePlan {
  /** How people are told of it. It never quotes a text. */
  subject: string;
  captures: number;
  messages: number;
  /** The files in the folder that hold it. */
  live: string[];
  /** Sentences on what Forkpoint holds of it and will not erase. */
  remaining: string[];
  /** Stores what is to stand in, and gives the purge's record and those that go with it. */
  prepare(): Promise<[PurgeRecord, ...LogRecord[]]>;
  /** The other paths at which captures hold it. */
  copies: string[];
}

/**
 * Deletes the bytes of every purge that is logged and not known to be finished. Each step can be done again,
 * so a purge that a crash cut short is finished by the next host. Nothing else may run meanwhile.
 */
export async function finishErasing(folder: LockedFolder): Promise<void> {
  const { workspace } = folder;
  const purges = await unfinishedPurges(workspace);
  if (purges.length === 0) return;
  const { store, objects, history } = workspace;
  await folder.forget();
  await eraseFromSandboxes(workspace, purges);
  if (purges.some(({ fingerprints }) => fingerprints)) {
    folder.rewriteLog();
    await removeRulesWithSecrets(workspace);
    clearHookFailure(store.directory);
  }
  store.dropCopies();

  await keepNamedObjects(workspace);
  await eraseUnreachable(objects);
  await (await progress(workspace)).update((state) => (state.erased = history.purges.at(-1)?.time ?? 0));
}

/** The purges that are logged, while their bytes may still be in the store. */
export async function unfinishedPurges(workspace: Workspace): Promise<PurgeRecord[]> {
  const { purges } = workspace.history;
  if (purges.length === 0) return [];
  const { erased } = (await progress(workspace)).data;
  return purges
    .slice(purges.findLastIndex(({ time }) => time === erased) + 1)
    .filter(({ path, fingerprints }) => path ?? fingerprints);
}

/** `erased` is the time of the last purge that was finished. */
function progress({ store }: Workspace): Promise<Low<{ erased: number }>> {
  return store.state("purges", { erased: 0 });
}
