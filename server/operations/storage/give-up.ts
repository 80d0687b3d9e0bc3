import type { CaptureRecord } from "../../protocol/records.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import type { Inspection } from "../../store/inspection.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { leaveOut } from "./leave-out.ts";

/** Lists each lost file or folder as left out by its captures, which then open again. It says what it did. */
export async function giveUpLostFiles(workspace: Workspace, inspection: Inspection): Promise<string[]> {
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
