import { type NamedObject, objectsNamedBy } from "../../history/object-fields.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Roots } from "../../store/objects/keep.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** Every object that history needs, oldest first. A purge deletes whatever is neither one of these nor inside one. */
export function namedObjects({ history, objects }: Workspace): Promise<NamedObject[]> {
  return objectsNamedBy(history.objectHolders(), (id) => unlessLost(() => objects.readBlob(id)));
}

/** Makes the store's ref reach what history names, and nothing else. */
export async function keepNamedObjects(workspace: Workspace): Promise<void> {
  const trees = new Map<ObjectId, Roots>();
  const blobs: Roots = new Map();
  for (const { id, mode } of await namedObjects(workspace)) {
    if (!workspace.objects.has(id)) continue;
    // A commit for each tree gives every version of a file the same path, by which git finds deltas.
    if (mode === "tree") trees.set(id, new Map([[id, mode]]));
    else blobs.set(id, mode);
  }
  await workspace.objects.keepOnly([...trees.values(), blobs]);
}
