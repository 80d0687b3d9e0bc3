import type { ObjectId } from "../../protocol/snapshot.ts";
import type { TreeEntry } from "./tree.ts";

/** About 10 MB. */
const MAX_ENTRIES = 50_000;

/** The trees that were used last, parsed. */
export class TreeCache {
  readonly #trees = new Map<ObjectId, readonly TreeEntry[]>();
  #entries = 0;

  get(id: ObjectId): readonly TreeEntry[] | undefined {
    const entries = this.#trees.get(id);
    if (entries) this.set(id, entries);
    return entries;
  }

  set(id: ObjectId, entries: readonly TreeEntry[]): void {
    this.#delete(id);
    this.#trees.set(id, entries);
    this.#entries += entries.length;
    for (const oldest of this.#trees.keys()) {
      if (this.#entries <= MAX_ENTRIES || oldest === id) break;
      this.#delete(oldest);
    }
  }

  clear(): void {
    this.#trees.clear();
    this.#entries = 0;
  }

  #delete(id: ObjectId): void {
    this.#entries -= this.#trees.get(id)?.length ?? 0;
    this.#trees.delete(id);
  }
}
