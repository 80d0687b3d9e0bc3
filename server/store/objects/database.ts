import { join } from "node:path";
import { pace } from "../../base/pace.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { Packs } from "../packs/packs.ts";
import { looseForm, LooseObjects } from "./loose.ts";
import {
  compress,
  type Compressed,
  compressNow,
  expand,
  expandNow,
  type GitObject,
  idOf,
  wrap,
} from "./object.ts";

/** The objects on the disk, loose and packed. It caches none, and returns none that fails its hash. */
export class Database {
  readonly loose: LooseObjects;
  readonly packs: Packs;

  constructor(repository: string) {
    this.loose = new LooseObjects(join(repository, "objects"));
    this.packs = new Packs(join(repository, "objects", "pack"));
  }

  /** Whether a copy seems to be there. It may be damaged. */
  has(id: ObjectId): boolean {
    return this.packs.known.some((pack) => pack.has(id)) || this.loose.has(id);
  }

  readNow(id: ObjectId): GitObject | undefined {
    for (const copy of this.#copies(id)) {
      const object = openCopyNow(copy, id);
      if (object) return object;
    }
    return undefined;
  }

  async read(id: ObjectId): Promise<GitObject | undefined> {
    // A small object is read without a wait, so a loop over many would never let the host answer.
    await pace();
    for (const copy of this.#copies(id)) {
      const object = await openCopy(copy, id);
      if (object) return object;
    }
    return undefined;
  }

  /** Writes the object loose, unless a good copy is there. */
  putNow(id: ObjectId, object: GitObject): void {
    if (this.has(id) && this.readNow(id)) return this.loose.adopt(id);
    // Trees and commits are mostly hashes, which are slow to compress and barely shrink.
    this.loose.write(id, (object.type === "blob" ? compressNow : wrap)(looseForm(object)));
  }

  async put(id: ObjectId, object: GitObject): Promise<void> {
    if (this.has(id) && (await this.read(id))) this.loose.adopt(id);
    else this.loose.write(id, await compress(looseForm(object)));
  }

  *#copies(id: ObjectId): Generator<Copy> {
    const loose = this.loose.read(id);
    if (loose) yield loose;
    const tried = this.packs.known;
    for (const pack of tried) {
      const copy = pack.read(id);
      if (copy) yield copy;
    }
    for (const pack of this.packs.rescan()) {
      const copy = tried.includes(pack) ? undefined : pack.read(id);
      if (copy) yield copy;
    }
  }
}

/** One stored form of an object, read from the disk and not yet trusted. */
export interface Copy {
  parts: Compressed[];
  /** Makes the object from the inflated parts. */
  assemble(parts: Buffer[]): GitObject | undefined;
}

/** The object, if the copy inflates to bytes that have this id. */
export function openCopyNow(copy: Copy, id: ObjectId): GitObject | undefined {
  try {
    return ifGenuine(copy.assemble(copy.parts.map(expandNow)), id);
  } catch {
    return undefined;
  }
}

/** As {@link openCopyNow}, with large parts inflated off the event loop. */
export async function openCopy(copy: Copy, id: ObjectId): Promise<GitObject | undefined> {
  try {
    return ifGenuine(copy.assemble(await Promise.all(copy.parts.map(expand))), id);
  } catch {
    return undefined;
  }
}

function ifGenuine(object: GitObject | undefined, id: ObjectId): GitObject | undefined {
  return object && idOf(object) === id ? object : undefined;
}
