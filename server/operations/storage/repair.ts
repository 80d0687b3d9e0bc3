import type { Repaired } from "../../protocol/operations/storage.ts";
import { count } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { setAsideDirectory } from "../../store/durable.ts";
import { type Inspection, salvage } from "../../store/inspection.ts";
import { Database } from "../../store/objects/database.ts";
import type { Context } from "../../workspace/context.ts";
import type { LockedFolder } from "../../workspace/locked-folder.ts";
import { newOperation } from "../../workspace/records.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { finishErasing } from "./erase.ts";
import { leaveOut } from "./leave-out.ts";
import { keepNamedObjects } from "./named-objects.ts";
import { abridge, faultsOf, type Survey, survey } from "./verify.ts";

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

/** Lets captures open again without what they lost. It says what it did. */
async function giveUpLosses(workspace: Workspace, inspection: Inspection): Promise<string[]> {
  return [...(await giveUpManifests(workspace, inspection)), ...(await giveUpFiles(workspace, inspection))];
}

/** The nearest capture's manifest stands in for a lost one, since it most likely keeps the same files private. */
async function giveUpManifests(workspace: Workspace, inspection: Inspection): Promise<string[]> {
  const { history, objects } = workspace;
  const ids = [...new Set(history.allCaptures().flatMap(({ manifest }) => manifest ?? []))];
  const whole = new Set<ObjectId>();
  for (const id of ids) if (await inspection.isWhole(id, "file")) whole.add(id);
  if (whole.size === ids.length) return [];

  const replacements: Record<ObjectId, ObjectId> = {};
  let [nearest] = whole;
  for (const id of ids) {
    if (whole.has(id)) nearest = id;
    else replacements[id] = nearest ?? objects.putBlob("{}");
  }
  const affected = history.allCaptures().filter(({ manifest }) => manifest && !whole.has(manifest));
  await workspace.record(() => [{ type: "purge", time: Date.now(), replacements }]);
  return [
    `The list of left-out paths and private modes is now a neighbour's in ${count(affected.length, "capture")}.`,
  ];
}

/** Lists each lost file or folder as left out by its captures. */
async function giveUpFiles(workspace: Workspace, inspection: Inspection): Promise<string[]> {
  const byTree = new Map<ObjectId, string[]>();
  const affected = new Map<CaptureRecord, string[]>();
  for (const capture of workspace.history.allCaptures()) {
    const paths = byTree.get(capture.tree) ?? (await inspection.lostPaths(capture.tree));
    byTree.set(capture.tree, paths);
    if (paths.length > 0) affected.set(capture, paths);
  }
  if (affected.size === 0) return [];

  const replacements = await leaveOut(workspace.objects, affected, "lost");
  await workspace.record(() => [{ type: "purge", time: Date.now(), replacements }]);
  const paths = new Set([...byTree.values()].flat());
  return Array.from(paths, (path) => `${JSON.stringify(path)} is now left out of the captures that lost it.`);
}
