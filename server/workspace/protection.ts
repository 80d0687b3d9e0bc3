import { lstatSync } from "node:fs";
import type { Directory, Scan } from "../files/directory.ts";
import { readManifest } from "../files/manifest.ts";
import { locate } from "../files/paths.ts";
import { systemCode } from "../protocol/errors.ts";
import type { ProtectionRecord } from "../protocol/records.ts";
import type { FileChange, ObjectId, SkippedPath, Snapshot } from "../protocol/snapshot.ts";
import { unlessLost } from "../store/lost.ts";
import type { Workspace } from "./workspace.ts";

const IGNORE_FILE = /(^|\/)\.(git|forkpoint)ignore$/i;

/** Protects what was ignored before a rewrite and has lost its rule by it. */
export async function protectionAfter(
  workspace: Workspace,
  directory: Directory,
  before: Snapshot,
  changes: FileChange[],
): Promise<ProtectionRecord[]> {
  if (!changes.some(({ path }) => IGNORE_FILE.test(path))) return [];
  const { skipped } = await readManifest(workspace.objects, before.manifest);
  return newProtection(
    workspace,
    await directory.snapshot({ protectedPaths: withIgnored(workspace, skipped) }),
  );
}

/**
 * While an agent may be changing the rules, whatever they ignored before stays out too. So it does in the
 * background, where a rule can be missing for a moment, as on a visit to an old branch.
 */
export async function pathsToProtect(
  workspace: Workspace,
  directory: Directory,
  inBackground = false,
): Promise<ReadonlySet<string>> {
  const { history, objects } = workspace;
  if (!inBackground && !mayAgentBeWriting(workspace)) return history.journal.protectedPaths;
  const stored = async (id: ObjectId | null = null): Promise<SkippedPath[]> =>
    (await unlessLost(() => readManifest(objects, id)))?.skipped ?? [];
  const skipped = directory.lastSkipped() ?? [
    ...(await stored(history.present?.manifest)),
    ...(await stored(history.journal.position?.arrivedWith)),
  ];
  const held =
    inBackground && directory.lastSkipped() ? skipped.filter(({ reason }) => reason === "protected") : [];
  return withIgnored(workspace, skipped, held);
}

/** Makes lasting the protection of the paths that a scan found to have lost their rule. */
export function newProtection({ history }: Workspace, scan: Scan): ProtectionRecord[] {
  const add = scan.skipped
    .filter(({ path, reason }) => reason === "protected" && !history.journal.protectedPaths.has(path))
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

function withIgnored({ history }: Workspace, skipped: SkippedPath[], held: SkippedPath[] = []): Set<string> {
  const ignored = skipped.filter(({ reason }) => reason === "ignored");
  return new Set([...history.journal.protectedPaths, ...[...ignored, ...held].map(({ path }) => path)]);
}

/** True also of a turn that the last host left unfinished. */
export function mayAgentBeWriting({ history, turns }: Workspace): boolean {
  if (turns.inFolder().some(({ isWriting }) => isWriting)) return true;
  const head = history.event(history.current.head);
  const isUnfinished = head?.thread === history.current.id && head.turn !== undefined && head.kind !== "turn";
  return isUnfinished && !turns.onThread(history.current.id);
}
