/** The objects of a repository that this host must not write. What is put stays in memory. */
import type { ObjectId } from "../protocol/snapshot.ts";
import { asBlob, type GitObject, idOf } from "./objects/object.ts";
import { decodeTree, encodeTree, sortEntries, type TreeEntry } from "./objects/tree.ts";
import { ObjectStore } from "./objects.ts";

export class BorrowedObjects extends ObjectStore {
  readonly held = new Map<ObjectId, GitObject>();

  /** What the repository lacks is looked for in `others`. */
  constructor(
    repository: string,
    private readonly others: ObjectStore[] = [],
  ) {
    super(repository);
  }

  override putBlob(bytes: Uint8Array | string): ObjectId {
    return this.#hold(asBlob(bytes));
  }

  override putTree(entries: Iterable<TreeEntry>): ObjectId {
    return this.#hold(encodeTree(sortEntries(entries)));
  }

  override async readBlob(id: ObjectId): Promise<Buffer> {
    return this.held.get(id)?.bytes ?? this.#lender(id)?.readBlob(id) ?? super.readBlob(id);
  }

  override readTree(id: ObjectId): readonly TreeEntry[] {
    const held = this.held.get(id);
    return held ? decodeTree(held.bytes) : (this.#lender(id)?.readTree(id) ?? super.readTree(id));
  }

  #lender(id: ObjectId): ObjectStore | undefined {
    return this.others.length > 0 && !this.has(id)
      ? this.others.find(({ database }) => database.readNow(id))
      : undefined;
  }

  #hold(object: GitObject): ObjectId {
    const id = idOf(object);
    this.held.set(id, object);
    return id;
  }
}
