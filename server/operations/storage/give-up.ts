import { count } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Inspection } from "../../store/inspection.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { leaveOut } from "./leave-out.ts";

/** Lets captures open again without what they lost. It says what it did. */
export async function giveUpLosses(workspace: Workspace, inspection: Inspection): Promise<string[]> {
  return [...(await giveUpManifests(workspace, inspection)), ...(await giveUpFiles(workspace, inspection))];
}

/** The nearest capture's manifest stands in for a lost one, since it most likely keeps the same files private. */
async function giveUpManifests(workspace: Workspace, inspection: Inspection): Promise<string[]> {
  const { history, objects } = workspace;
  const ids = [...new Set(history.captures.flatMap(({ manifest }) => manifest ?? []))];
  const whole = new Set<ObjectId>();
  for (const id of ids) if (await inspection.isWhole(id, "file")) whole.add(id);
  if (whole.size === ids.length) return [];

  const replacements: Record<ObjectId, ObjectId> = {};
  let [nearest] = whole;
  for (const id of ids) {
    if (whole.has(id)) nearest = id;
    else replacements[id] = nearest ?? objects.putBlob("{}");
  }
  const affected = history.captures.filter(({ manifest }) => manifest && !whole.has(manifest));
  await workspace.record(() => [{ type: "purge", time: Date.now(), replacements }]);
  return [
    `The list of left-out paths and private modes is now a neighbour's in ${count(affected.length, "capture")}.`,
  ];
}

/** Lists each lost file or folder as left out by its captures. */
async function giveUpFiles(workspace: Workspace, inspection: Inspection): Promise<string[]> {
  const byTree = new Map<ObjectId, string[]>();
  const affected = new Map<CaptureRecord, string[]>();
  for (const capture of workspace.history.captures) {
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
