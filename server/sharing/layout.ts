/**
 * Where shared threads lie on a remote. Each store has one ref, which it alone writes, so a fetch with nothing new
 * reads one line for each store, however many threads there are.
 *
 *     refs/forkpoint/STORE/GENERATION-NAME
 *       forkpoint.json                      the format and the owner
 *       threads/AB/ABCD…/thread.json
 *       threads/AB/ABCD…/objects/ID         each tree and blob that thread.json names
 *
 * A share adds a commit. To take something back without a forced push, a store starts its next generation with a
 * commit that has no parent, and deletes the ref before.
 */
import { editTree } from "../files/trees.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { idOf } from "../store/objects/object.ts";
import { findEntry, type ObjectStore, type TreeEntry } from "../store/objects.ts";
import { SHARE_FORMAT, type SharedThread } from "./format.ts";

export const REFS = "refs/forkpoint/";
export const HEADER = "forkpoint.json";
export const RECORD = "thread.json";

export interface StoreRef {
  store: string;
  generation: number;
  /** Its owner's name, as far as a ref can hold it. It serves where the header cannot be read. */
  name: string;
  ref: string;
  commit: ObjectId;
}

export function refOf(store: string, generation: number, owner: string): string {
  const name =
    owner
      .normalize("NFKD")
      .replace(/\p{M}/gu, "")
      .match(/[a-z0-9]+/gi)
      ?.join("-") ?? "someone";
  return `${REFS}${store}/${generation}-${name.slice(0, 60)}`;
}

/** In the output of `git ls-remote`, oldest generation first. */
export function storeRefs(listing: string): StoreRef[] {
  const lines = listing.matchAll(
    /^([0-9a-f]{40})\t(refs\/forkpoint\/([0-9a-f]{24})\/(\d{1,9})-([\w-]{1,60}))$/gm,
  );
  return Array.from(lines, ([, commit = "", ref = "", store = "", generation, name = ""]) => ({
    store,
    generation: Number(generation),
    name,
    ref,
    commit,
  })).sort((a, b) => a.generation - b.generation);
}

export function treeOfCommit(objects: ObjectStore, commit: ObjectId): ObjectId | undefined {
  const object = objects.database.readNow(commit);
  return object?.type === "commit" ? /^tree (\w{40})/.exec(object.bytes.toString("latin1"))?.[1] : undefined;
}

export function putCommit(objects: ObjectStore, tree: ObjectId, parent: ObjectId | undefined): ObjectId {
  const signature = `Forkpoint <forkpoint@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const lines = [
    `tree ${tree}`,
    ...(parent ? [`parent ${parent}`] : []),
    `author ${signature}`,
    `committer ${signature}`,
    "\nShared threads\n",
  ];
  const commit = { type: "commit", bytes: Buffer.from(lines.join("\n")) } as const;
  objects.database.putNow(idOf(commit), commit);
  return idOf(commit);
}

/** Each thread's folder, by the id that its store knows it under. */
export function threadFolders(objects: ObjectStore, top: ObjectId): Map<string, ObjectId> {
  const folders = (id: ObjectId | undefined): TreeEntry[] =>
    id ? objects.readTree(id).filter(({ mode }) => mode === "tree") : [];
  const groups = folders(findEntry(objects.readTree(top), "threads")?.id).slice(0, 256);
  return new Map(groups.flatMap((group) => folders(group.id).map(({ name, id }) => [name, id] as const)));
}

export function putThreadFolder(
  objects: ObjectStore,
  thread: SharedThread,
  named: ReadonlyMap<ObjectId, "file" | "tree">,
): ObjectId {
  return objects.putTree([
    { name: RECORD, mode: "file", id: objects.putBlob(JSON.stringify(thread)) },
    {
      name: "objects",
      mode: "tree",
      id: objects.putTree(Array.from(named, ([id, mode]) => ({ name: id, mode, id }))),
    },
  ]);
}

/** The top of a store's commit with one thread's folder set, or with null removed. */
export function withThreadFolder(
  objects: ObjectStore,
  top: ObjectId | null,
  about: { owner: string; folder: string },
  thread: string,
  folder: ObjectId | null,
): Promise<ObjectId> {
  const header = objects.putBlob(JSON.stringify({ format: SHARE_FORMAT, ...about }));
  return editTree(
    objects,
    top,
    new Map<string, Omit<TreeEntry, "name"> | null>([
      [HEADER, { id: header, mode: "file" }],
      [`threads/${thread.slice(0, 2)}/${thread}`, folder === null ? null : { id: folder, mode: "tree" }],
    ]),
  );
}
