import { filterPaced, pace } from "../base/pace.ts";
import { isCoveredBy } from "../protocol/paths.ts";
import type { FileVersion, Snapshot } from "../protocol/snapshot.ts";
import type { ObjectStore, TreeEntry } from "../store/objects.ts";
import { putManifest, readManifest } from "./manifest.ts";
import { mergeLines, type SideLabels, type Sides } from "./merge-lines.ts";
import { foldersAbove, withJournals } from "./paths.ts";
import { diffTrees, editTree, entryAt, fileAt } from "./trees.ts";

export interface Merged {
  /** Where there is a conflict, text has git's markers and anything else is as in `ours`. */
  snapshot: Snapshot;
  conflicts: { path: string }[];
}

/** `ours`, with the changes that lead from `base` to `theirs`. */
export async function mergeSnapshots(
  objects: ObjectStore,
  { base, ours, theirs }: Sides<Snapshot>,
  labels: SideLabels = { ours: "ours", theirs: "theirs" },
): Promise<Merged> {
  const [baseManifest, ourManifest, theirManifest] = await Promise.all([
    readManifest(objects, base.manifest),
    readManifest(objects, ours.manifest),
    readManifest(objects, theirs.manifest),
  ]);
  // A file that either side left out is not known to have been added or deleted.
  const unknown = new Set([...baseManifest.skipped, ...theirManifest.skipped].map(({ path }) => path));
  const edits = new Map<string, FileVersion | null>();
  const conflicts: string[] = [];
  const isOursAlone = (path: string): boolean =>
    [base, theirs].every(({ tree }) => !same(fileAt(objects, tree, path), fileAt(objects, ours.tree, path)));
  // A database and its journals come from one side, or none of them is any good.
  const wouldTear = (path: string): boolean =>
    withJournals(path).some((other) => other !== path && isOursAlone(other));
  for (const { path, before, after } of await diffTrees(objects, base.tree, theirs.tree)) {
    await pace();
    if (isCoveredBy(unknown, path)) continue;
    const entries = { base: before, ours: fileAt(objects, ours.tree, path), theirs: after };
    const { entry, clean } = wouldTear(path)
      ? { entry: entries.ours, clean: false }
      : await mergeEntry(objects, entries, labels);
    if (!same(entry, entries.ours)) edits.set(path, entry ?? null);
    if (!clean) conflicts.push(path);
  }
  const { tree, blocked } = await applyEdits(objects, ours, edits);

  const modes = new Map(Object.entries(ourManifest.modes));
  // A merge makes a file readable to others only by taking back the very change that made it private.
  for (const [path, mode] of Object.entries(baseManifest.modes)) {
    if (path in theirManifest.modes || modes.get(path) !== mode) continue;
    const [before, now, wanted] = [base, ours, theirs].map((side) => entryAt(objects, side.tree, path));
    if (wanted && same(before, now) && same(wanted, entryAt(objects, tree, path))) modes.delete(path);
  }
  for (const [path, mode] of Object.entries(theirManifest.modes))
    if (baseManifest.modes[path] !== mode) modes.set(path, mode);
  const manifest = putManifest(objects, { ...ourManifest, modes: modesIn(objects, tree, modes) });
  return { snapshot: { tree, manifest }, conflicts: [...conflicts, ...blocked].map((path) => ({ path })) };
}

/** `into`, with some files or folders as `source` has them. */
export async function takePaths(
  objects: ObjectStore,
  into: Snapshot,
  source: Snapshot,
  paths: string[],
): Promise<Snapshot> {
  const named = new Set(paths.flatMap(withJournals));
  const [ours, theirs] = await Promise.all([
    readManifest(objects, into.manifest),
    readManifest(objects, source.manifest),
  ]);
  const unknown = new Set(theirs.skipped.map(({ path }) => path));
  // A file that stands where a named path needs a folder has to go too.
  const inTheWay = (path: string): boolean => paths.some((wanted) => wanted.startsWith(`${path}/`));
  const edits = (await diffTrees(objects, into.tree, source.tree))
    .filter(({ path, after }) => isCoveredBy(named, path) || (!after && inTheWay(path)))
    .filter(({ path }) => !isCoveredBy(unknown, path))
    .map(({ path, after }) => [path, after ?? null] as const);
  const { tree } = await applyEdits(objects, into, new Map(edits));
  const modes = new Map([
    // What the source left out stays as it is, and so stays private.
    ...Object.entries(ours.modes).filter(
      ([path]) => !isCoveredBy(named, path) || !entryAt(objects, source.tree, path),
    ),
    ...Object.entries(theirs.modes).filter(([path]) => isCoveredBy(named, path) || inTheWay(path)),
  ]);
  return { tree, manifest: putManifest(objects, { ...ours, modes: modesIn(objects, tree, modes) }) };
}

/** `into`, with some files set or removed. `modes` makes some private. A path that has no room is listed. */
export async function editSnapshot(
  objects: ObjectStore,
  into: Snapshot,
  edits: Map<string, FileVersion | null>,
  modes: Map<string, number>,
): Promise<{ snapshot: Snapshot; blocked: string[] }> {
  const { tree, blocked } = await applyEdits(objects, into, edits);
  const ours = await readManifest(objects, into.manifest);
  const all = modesIn(objects, tree, new Map([...modes, ...Object.entries(ours.modes)]));
  return { snapshot: { tree, manifest: putManifest(objects, { ...ours, modes: all }) }, blocked };
}

async function mergeEntry(
  objects: ObjectStore,
  { base, ours, theirs }: Sides<FileVersion | undefined>,
  labels: SideLabels,
): Promise<{ entry: FileVersion | undefined; clean: boolean }> {
  if (same(ours, base) || same(ours, theirs)) return { entry: theirs, clean: true };
  const conflict = { entry: ours, clean: false };
  if (!ours || !theirs || [base, ours, theirs].some((entry) => entry?.mode === "symlink")) return conflict;
  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  if (theirs.id === base?.id || theirs.id === ours.id) return { entry: { id: ours.id, mode }, clean: true };
  if (ours.id === base?.id) return { entry: { id: theirs.id, mode }, clean: true };
  const texts = {
    base: base ? await objects.readBlob(base.id) : Buffer.alloc(0),
    ours: await objects.readBlob(ours.id),
    theirs: await objects.readBlob(theirs.id),
  };
  const merged = await mergeLines(objects.repository, texts, labels);
  return merged ? { entry: { id: objects.putBlob(merged.bytes), mode }, clean: merged.clean } : conflict;
}

/** Deletes first, and then writes each file that has room: one never replaces a folder, or a file above it. */
async function applyEdits(
  objects: ObjectStore,
  into: Snapshot,
  edits: Map<string, FileVersion | null>,
): Promise<{ tree: string; blocked: string[] }> {
  const cleared = await editTree(objects, into.tree, new Map([...edits].filter(([, entry]) => !entry)));
  const writes = new Map([...edits].filter(([, entry]) => entry));
  const blocked = await filterPaced(
    writes.keys(),
    (path) =>
      entryAt(objects, cleared, path)?.mode === "tree" ||
      [...foldersAbove(path)].some((folder) => fileAt(objects, cleared, folder)),
  );
  for (const path of blocked) writes.delete(path);
  return { tree: await editTree(objects, cleared, writes), blocked };
}

function modesIn(objects: ObjectStore, tree: string, modes: Map<string, number>): Record<string, number> {
  return Object.fromEntries([...modes].filter(([path]) => entryAt(objects, tree, path)));
}

function same(a: Omit<TreeEntry, "name"> | undefined, b: Omit<TreeEntry, "name"> | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}
