import { LRUCache } from "lru-cache";
import { Queue } from "../base/queue.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { Batch } from "./objects/batch.ts";
import { Database } from "./objects/database.ts";
import { KeepChain, type Roots } from "./objects/keep.ts";
import { asBlob, damagedObject, type GitObject, idOf } from "./objects/object.ts";
import { decodeTree, encodeTree, sortEntries, type TreeEntry } from "./objects/tree.ts";

export { blobId } from "./objects/object.ts";
export { findEntry, gitModes, type Mode, type TreeEntry } from "./objects/tree.ts";

export type ObjectBatch = Pick<Batch, "putBlob" | "putTree">;

/** The parsed trees that stay in memory hold this many entries in all, which is about 10 MB. */
const CACHED_ENTRIES = 50_000;

/** However large they are, this many fit: a merge has three sides and a result. */
const LARGE_TREES = 5;
/** How many kept roots are remembered, so that putting one again costs no commit. */
const REMEMBERED_ROOTS = 1000;

/**
 * Contents by their hash, as ordinary git objects. A put never trusts a copy that is already there without
 * reading it back, so putting the right bytes also mends a damaged object.
 */
export class ObjectStore {
  /** For verifying, repairing and packing. */
  readonly database: Database;
  readonly #chain: KeepChain;
  readonly #trees = new LRUCache<ObjectId, readonly TreeEntry[]>({
    maxSize: CACHED_ENTRIES,
    sizeCalculation: (entries) => Math.min(entries.length + 1, CACHED_ENTRIES / LARGE_TREES),
  });
  /** What was put since the last flush, and is in no tree that was put after it. */
  #roots: Roots = new Map();
  readonly #kept = new Set<ObjectId>();
  readonly #flushes = new Queue();

  /** `repository` is the bare repository's directory. */
  constructor(readonly repository: string) {
    this.database = new Database(repository);
    this.#chain = new KeepChain(repository, this.database);
  }

  putBlob(bytes: Uint8Array | string): ObjectId {
    return this.#put(asBlob(bytes), "file");
  }

  /** The entries may come in any order. Their names must differ. */
  putTree(entries: Iterable<TreeEntry>): ObjectId {
    const sorted = sortEntries(entries);
    const id = this.#put(encodeTree(sorted), "tree");
    for (const entry of sorted) this.#roots.delete(entry.id);
    this.#trees.set(id, sorted);
    return id;
  }

  /**
   * For many objects or large ones. They are readable once this resolves; if `work` throws, they may be gone.
   * Each is kept only through a tree that is later put here, or named to {@link keepTree}.
   */
  async batch<Value>(work: (batch: ObjectBatch) => Promise<Value>): Promise<Value> {
    const batch = new Batch(this.database);
    try {
      const value = await work(batch);
      await batch.finish();
      return value;
    } finally {
      await batch.close();
    }
  }

  /** Keeps a tree that is stored already, with all that is in it. */
  keepTree(id: ObjectId): void {
    if (!this.#kept.has(id)) this.#roots.set(id, "tree");
  }

  async readBlob(id: ObjectId): Promise<Buffer> {
    const object = await this.database.read(id);
    if (object?.type !== "blob") throw damagedObject(id);
    return object.bytes;
  }

  /** For a small blob: it holds the event loop. */
  readBlobNow(id: ObjectId): Buffer {
    const object = this.database.readNow(id);
    if (object?.type !== "blob") throw damagedObject(id);
    return object.bytes;
  }

  /** In git's order. It may answer from memory. */
  readTree(id: ObjectId): readonly TreeEntry[] {
    const cached = this.#trees.get(id);
    if (cached) return cached;
    const object = this.database.readNow(id);
    if (object?.type !== "tree") throw damagedObject(id);
    const entries = decodeTree(object.bytes);
    this.#trees.set(id, entries);
    return entries;
  }

  /** Cheap, and blind to damage. */
  has(id: ObjectId): boolean {
    return this.database.has(id);
  }

  /** Reads the object back from the disk. A damaged tree that is still in memory is stored again. */
  async isIntact(id: ObjectId): Promise<boolean> {
    if (await this.database.read(id)) return true;
    const cached = this.#trees.get(id);
    if (cached) this.database.putNow(id, encodeTree(cached));
    return cached !== undefined;
  }

  /** Makes all that was put so far durable, and reachable from a ref. */
  flush(): Promise<void> {
    return this.#flushes.run(async () => {
      const roots = this.#roots;
      if (roots.size === 0) return this.database.loose.sync();
      this.#roots = new Map();
      try {
        await this.#chain.extend(roots);
      } catch (error) {
        for (const [id, mode] of roots) this.#roots.set(id, mode);
        throw error;
      }
      if (this.#kept.size > REMEMBERED_ROOTS) this.#kept.clear();
      for (const id of roots.keys()) this.#kept.add(id);
    });
  }

  /** False in a new store, and after damage to the ref that keeps everything reachable. */
  get isKept(): boolean {
    return this.#chain.head !== undefined;
  }

  /** From now on only these roots, and what is put later, are reachable. */
  keepOnly(history: Iterable<Roots>): Promise<void> {
    return this.#flushes.run(() => {
      this.#roots.clear();
      this.#kept.clear();
      this.#trees.clear();
      return this.#chain.rebuild(history);
    });
  }

  #put(object: GitObject, mode: "file" | "tree"): ObjectId {
    const id = idOf(object);
    this.database.putNow(id, object);
    if (!this.#kept.has(id)) this.#roots.set(id, mode);
    return id;
  }
}
