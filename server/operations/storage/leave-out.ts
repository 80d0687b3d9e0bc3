import { pacer } from "../../base/pace.ts";
import { putManifest, readManifest } from "../../files/manifest.ts";
import { editTree } from "../../files/trees.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { CaptureRecord, PurgeRecord } from "../../protocol/records.ts";
import type { ObjectId, SkipReason } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { ObjectStore } from "../../store/objects.ts";

/**
 * Stores each capture's tree without the given paths, and its manifest with them as left out, so that no goto
 * takes their absence for a deletion. It logs nothing.
 */
export async function leaveOut(
  objects: ObjectStore,
  captures: Map<CaptureRecord, string[]>,
  reason: SkipReason,
): Promise<PurgeRecord["replacements"]> {
  const replacements: PurgeRecord["replacements"] = {};
  const manifests = new Map<string, ObjectId | null>();
  const pace = pacer();
  for (const [{ id, tree, manifest }, paths] of captures) {
    replacements[tree] ??= await editTree(objects, tree, new Map(paths.map((path) => [path, null])));
    const key = JSON.stringify([manifest, paths]);
    if (!manifests.has(key)) manifests.set(key, await withSkips(objects, manifest, paths, reason));
    const replacement = manifests.get(key);
    if (replacement) replacements[id] = replacement;
    await pace();
  }
  return replacements;
}

/** Null if the manifest itself is lost. */
async function withSkips(
  objects: ObjectStore,
  id: ObjectId | null,
  paths: string[],
  reason: SkipReason,
): Promise<ObjectId | null> {
  const manifest = await unlessLost(() => readManifest(objects, id));
  if (!manifest) return null;
  const gone = new Set(paths);
  return putManifest(objects, {
    ...manifest,
    skipped: [
      ...manifest.skipped.filter(({ path }) => !isCoveredBy(gone, path)),
      ...paths.map((path) => ({ path, reason })),
    ],
    modes: Object.fromEntries(Object.entries(manifest.modes).filter(([path]) => !isCoveredBy(gone, path))),
  });
}
