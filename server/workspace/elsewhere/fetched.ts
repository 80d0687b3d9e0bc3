/**
 * What was fetched: a bare repository with the remotes' objects, and for each store there a list of its threads.
 * It is a cache, so a purge drops it and the next fetch brings back what the remotes still have.
 */
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pace } from "../../base/pace.ts";
import { Queue } from "../../base/queue.ts";
import type { Fetched } from "../../protocol/operations/sharing.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { readThread } from "../../sharing/inspect.ts";
import { BorrowedObjects } from "../../store/borrowed-objects.ts";
import { ifPresent, replaceDurably } from "../../store/durable.ts";
import { ensureRepository } from "../../store/repository.ts";
import type { Store } from "../../store/store.ts";
import type { ForeignThread } from "./source.ts";

/** One store on one remote, as of one commit. */
export interface StoreIndex {
  commit: ObjectId;
  /** Each one's `version` is its folder in that commit. */
  threads: Pick<ForeignThread, "info" | "version" | "digest" | "notes">[];
  refused: Fetched["refused"];
}

export class FetchedStores {
  /** Transfers take turns. */
  readonly queue = new Queue();
  readonly #directory: string;
  #indexes: Promise<Map<string, StoreIndex>> | undefined;
  readonly #lists = new WeakMap<StoreIndex, ForeignThread[]>();
  #objects: BorrowedObjects | undefined;

  constructor(private readonly store: Store) {
    this.#directory = join(store.directory, "cache", "shared");
  }

  get repository(): string {
    return join(this.#directory, "objects.git");
  }

  get objects(): BorrowedObjects {
    return (this.#objects ??= new BorrowedObjects(this.repository));
  }

  /** A cache that has lost objects starts anew. */
  async prepare(): Promise<void> {
    const indexes = await this.indexes();
    const isLost = ({ threads: [first] }: StoreIndex): boolean =>
      first !== undefined && !this.objects.database.readNow(first.version);
    if ([...indexes.values()].some(isLost)) {
      rmSync(this.#directory, { recursive: true, force: true });
      indexes.clear();
    }
    if (!existsSync(this.repository)) await ensureRepository(this.store.cachePath("shared/objects.git"));
  }

  /** By `REMOTE-STORE`. */
  indexes(): Promise<Map<string, StoreIndex>> {
    return (this.#indexes ??= this.#load());
  }

  async set(key: string, index: StoreIndex | undefined): Promise<void> {
    const [indexes, file] = [await this.indexes(), join(this.#directory, `${key}.json`)];
    if (index) {
      replaceDurably(file, JSON.stringify(index));
      indexes.set(key, index);
    } else {
      rmSync(file, { force: true });
      indexes.delete(key);
    }
  }

  /** A list for each store. One stays the same array until its store changes. */
  async lists(): Promise<ForeignThread[][]> {
    return Array.from((await this.indexes()).values(), (index) => {
      const { objects } = this;
      const list =
        this.#lists.get(index) ??
        index.threads.map((thread) => ({
          ...thread,
          objects,
          read: () => readThread(objects, thread.version),
        }));
      this.#lists.set(index, list);
      return list;
    });
  }

  async #load(): Promise<Map<string, StoreIndex>> {
    const indexes = new Map<string, StoreIndex>();
    for (const name of (ifPresent(() => readdirSync(this.#directory)) ?? []).filter((each) =>
      each.endsWith(".json"),
    )) {
      await pace();
      try {
        indexes.set(
          name.slice(0, -".json".length),
          JSON.parse(readFileSync(join(this.#directory, name), "utf8")),
        );
      } catch {
        // The next fetch makes it again.
      }
    }
    return indexes;
  }
}
