import type { KnowledgeRevision } from "../../protocol/documents.ts";
import { shortId } from "../../protocol/phrases.ts";
import type { ObjectId, Snapshot } from "../../protocol/snapshot.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Roots } from "../../store/objects/keep.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** An object that history needs. A purge deletes whatever is neither one of these nor inside one. */
export interface NamedObject {
  id: ObjectId;
  mode: "file" | "tree";
  /** What it is, for people: `capture 3f2a91c0`. */
  owner: string;
}

/** Oldest first. */
export async function namedObjects({ history, objects }: Workspace): Promise<NamedObject[]> {
  const named: NamedObject[] = [];
  const addBlob = (id: ObjectId | null | undefined, owner: string): void => {
    if (id) named.push({ id, mode: "file", owner });
  };
  const addSnapshot = ({ tree, manifest }: Snapshot, owner: string): void => {
    named.push({ id: tree, mode: "tree", owner });
    addBlob(manifest, `the manifest of ${owner}`);
  };

  const { intent, position } = history.journal;
  const effects = intent?.effects.filter((record) => record.type === "capture") ?? [];
  for (const event of [...history.events(), ...effects]) {
    if (event.type === "capture") addSnapshot(event, `capture ${shortId(event.id)}`);
    else addBlob(event.body, `the ${event.kind} message ${shortId(event.id)}`);
  }
  for (const { output, capture } of history.checks) addBlob(output, `a check of capture ${shortId(capture)}`);
  for (const snapshot of intent ? [intent.from, intent.to] : []) addSnapshot(snapshot, "an unfinished goto");
  addBlob(position?.arrivedWith, "the manifest of the last goto");

  for (const { id, index } of history.knowledge.slice()) {
    addBlob(index, `knowledge revision ${shortId(id)}`);
    const bytes = await unlessLost(() => objects.readBlob(index));
    const { documents = [] } = JSON.parse(bytes?.toString() ?? "{}") as Partial<KnowledgeRevision>;
    for (const { path, text } of documents) addBlob(text, `the document ${path}`);
  }
  return named;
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
