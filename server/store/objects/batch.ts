import type { ObjectId } from "../../protocol/snapshot.ts";
import { PackWriter } from "../packs/pack-writer.ts";
import type { Database } from "./database.ts";
import { asBlob, type GitObject, idOf } from "./object.ts";
import { encodeTree, sortEntries, type TreeEntry } from "./tree.ts";

/** Up to this many new objects get a file each. The rest share a pack, and its one sync. */
const LOOSE_OBJECTS = 100;

/** How much may wait for compression before a put makes its caller wait. */
const WAITING = { objects: 256, bytes: 4 * 1024 * 1024 };

/** Stores any number of objects in bounded memory, with the heavy work off the event loop. */
export class Batch {
  readonly #database: Database;
  readonly #seen = new Set<ObjectId>();
  readonly #writing = new Set<Promise<void>>();
  #waitingBytes = 0;
  #written = 0;
  #pack: PackWriter | undefined;
  #loose: Set<ObjectId> | undefined;
  #failure: { error: unknown } | undefined;

  constructor(database: Database) {
    this.#database = database;
  }

  /** The bytes must not change until the batch ends. */
  putBlob(bytes: Uint8Array | string): Promise<ObjectId> {
    return this.#put(asBlob(bytes));
  }

  putTree(entries: Iterable<TreeEntry>): Promise<ObjectId> {
    return this.#put(encodeTree(sortEntries(entries)));
  }

  /** Makes every object readable. */
  async finish(): Promise<void> {
    await Promise.all(this.#writing);
    if (this.#failure) throw this.#failure.error;
    await this.#pack?.finish();
    this.#pack = undefined;
  }

  /** Ends the batch, and removes its pack if that was not finished. */
  async close(): Promise<void> {
    this.#failure ??= { error: new Error("The batch has ended.") };
    await Promise.all(this.#writing);
    this.#pack?.discard();
  }

  async #put(object: GitObject): Promise<ObjectId> {
    while (this.#writing.size >= WAITING.objects || this.#waitingBytes > WAITING.bytes) {
      const [oldest] = this.#writing;
      await oldest;
    }
    if (this.#failure) throw this.#failure.error;
    const id = idOf(object);
    if (this.#seen.has(id)) return id;
    this.#seen.add(id);

    this.#waitingBytes += object.bytes.length;
    const writing = this.#write(id, object)
      .catch((error: unknown) => void (this.#failure ??= { error }))
      .then(() => {
        this.#waitingBytes -= object.bytes.length;
        this.#writing.delete(writing);
      });
    this.#writing.add(writing);
    return id;
  }

  async #write(id: ObjectId, object: GitObject): Promise<void> {
    // A damaged copy is mended by a loose one, which replaces it if it is loose too.
    if (this.#isStored(id) || this.#written++ < LOOSE_OBJECTS) return this.#database.put(id, object);
    this.#pack ??= new PackWriter(this.#database.packs);
    return this.#pack.add(id, object);
  }

  /** A large batch lists the loose objects once, instead of asking the disk about each of its own. */
  #isStored(id: ObjectId): boolean {
    if (!this.#pack) return this.#database.has(id);
    this.#loose ??= new Set(this.#database.loose.list());
    return this.#loose.has(id) || this.#database.packs.known.some((pack) => pack.has(id));
  }
}
