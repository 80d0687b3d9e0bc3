import { lstatSync } from "node:fs";
import type { Directory, Scan } from "../files/directory.ts";
import { readManifest } from "../files/manifest.ts";
import { locate } from "../files/paths.ts";
import { systemCode } from "../protocol/errors.ts";
import type { ProtectionRecord } from "../protocol/records.ts";
import type { FileChange, Snapshot } from "../protocol/snapshot.ts";
import type { Workspace } from "./workspace.ts";

const IGNORE_FILE = /(^|\/)\.(git|forkpoint)ignore$/i;

/** Protects what was ignored before a rewrite and has lost its rule by it. */
export async function protectionAfter(
  { history, objects }: Workspace,
  directory: Directory,
  before: Snapshot,
  changes: FileChange[],
): Promise<ProtectionRecord[]> {
  if (!changes.some(({ path }) => IGNORE_FILE.test(path))) return [];
  const already = history.journal.protectedPaths;
  const { skipped } = await readManifest(objects, before.manifest);
  const ignored = skipped.filter(({ reason }) => reason === "ignored").map(({ path }) => path);
  const after = await directory.snapshot({ protectedPaths: new Set([...already, ...ignored]) });
  const add = after.skipped
    .filter(({ path, reason }) => reason === "protected" && !already.has(path))
    .map(({ path }) => path);
  return add.length > 0 ? [{ type: "protection", add, remove: [] }] : [];
}

/** Ends the protection of paths that are gone, or that a rule ignores again. */
export function lapsedProtection(workspace: Workspace, scan: Scan): ProtectionRecord[] {
  const { protectedPaths } = workspace.history.journal;
  if (protectedPaths.size === 0) return [];
  const reasons = new Map(scan.skipped.map(({ path, reason }) => [path, reason]));
  const remove = [...protectedPaths].filter((path) =>
    reasons.has(path) ? reasons.get(path) === "ignored" : isGone(workspace, path),
  );
  return remove.length > 0 ? [{ type: "protection", add: [], remove }] : [];
}

export function protectedNow(workspace: Workspace): string[] {
  return [...workspace.history.journal.protectedPaths].filter((path) => !isGone(workspace, path)).sort();
}

function isGone({ root }: Workspace, path: string): boolean {
  try {
    return !lstatSync(locate(root, path), { throwIfNoEntry: false });
  } catch (error) {
    // What cannot be looked at may still be there.
    return systemCode(error) === "ENOTDIR";
  }
}
