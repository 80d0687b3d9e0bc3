import type { Repaired } from "../../protocol/operations/storage.ts";
import { count } from "../../protocol/phrases.ts";
import { Database } from "../../store/objects/database.ts";
import { salvage } from "../../store/salvage.ts";
import { setAsideDirectory } from "../../store/set-aside.ts";
import type { Context } from "../../workspace/context.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { finishErasing } from "./erase.ts";
import { giveUpLosses } from "./give-up.ts";
import { keepNamedObjects } from "./named-objects.ts";
import { abridge, faultsOf, type Survey, survey } from "./survey.ts";

export function repair({ workspace, signal }: Context, { giveUp }: { giveUp?: boolean }): Promise<Repaired> {
  return workspace.lockAlone(async (folder) => {
    const { store } = workspace;
    const before = await survey(workspace, signal);
    const mended: string[] = [];
    let remaining = faultsOf(before);

    if (remaining.length > 0) {
      if (before.logFaults.length > 0) {
        mended.push(`The log was written anew from its intact entries. The old one is ${store.log.mend()}.`);
      }
      if (remaining.length > before.logFaults.length) {
        const found = await mendObjects(folder, before, signal);
        mended.push(...describeMending(workspace, before, found));
        if (giveUp) mended.push(...(await giveUpLosses(workspace, found.inspection)));
        await keepNamedObjects(workspace);
        // Caches may name objects that were given up just now.
        await folder.forget();
        await finishErasing(folder);
      }
      remaining = faultsOf(await survey(workspace, signal));
    }

    store.damage.splice(0, Infinity, ...abridge(remaining));
    await workspace.record(() =>
      mended.length > 0 ? [newOperation("repair", "repair the store", null)] : [],
    );
    return { mended, remaining: abridge(remaining) };
  });
}

/** Gets back each lost object that has a good copy in a damaged pack, in the folder or in the user's git. */
async function mendObjects(folder: LockedFolder, before: Survey, signal: AbortSignal): Promise<Survey> {
  const { workspace } = folder;
  await salvage(workspace.store, before.inspection);
  if (before.losses.length > 0) {
    // Having forgotten everything, a scan puts every file and tree again.
    await folder.forget();
    await folder.scan(signal);
  }
  let found: Survey;
  // A tree that comes back can show that something in it is lost as well.
  do found = await survey(workspace, signal);
  while ((await copyFromRepository(workspace, found)) > 0);
  return found;
}

/** Committed files have the same ids there. It is only read. */
async function copyFromRepository({ repository, objects }: Workspace, { losses }: Survey): Promise<number> {
  const layout = repository.layout();
  if (!layout) return 0;
  const source = new Database(layout.commonDirectory);
  let copied = 0;
  for (const { id } of losses) {
    const object = await source.read(id);
    if (!object) continue;
    await objects.database.put(id, object);
    copied++;
  }
  return copied;
}

function describeMending({ store }: Workspace, before: Survey, after: Survey): string[] {
  const stillLost = new Set(after.losses.map(({ id }) => id));
  const recovered = before.losses.filter(({ id }) => !stillLost.has(id)).length;
  const { damagedLoose, damagedPacks } = before.inspection;
  return [
    damagedLoose.length + damagedPacks.length > 0 &&
      `Damaged files were replaced, or moved to ${setAsideDirectory(store.directory)}.`,
    recovered > 0 &&
      `${recovered} of ${count(before.losses.length, "lost object")} came back from good copies.`,
    before.upkeepFaults.length > 0 && "The store's ref reaches all of history, and every purge is finished.",
  ].filter((sentence) => sentence !== false);
}
