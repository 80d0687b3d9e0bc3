import { closeSync, fdatasyncSync, mkdirSync, openSync, readFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import { pacer } from "../../base/pace.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { ifPresent, PRIVATE_DIRECTORY, replaceDurably } from "../durable.ts";
import type { Database } from "./database.ts";
import { type GitObject, idOf } from "./object.ts";
import { encodeTree, sortEntries } from "./tree.ts";

export const KEEP_REF = "refs/heads/keep";

/** Objects that no other object refers to, with the mode that each would have in a tree. */
export type Roots = Map<ObjectId, "file" | "tree">;

/** The chain of commits that makes every stored object reachable, so that no `git gc` drops one. */
export class KeepChain {
  readonly #repository: string;
  readonly #database: Database;
  #head: ObjectId | undefined;

  constructor(repository: string, database: Database) {
    this.#repository = repository;
    this.#database = database;
    const head = readKeepRef(repository);
    this.#head = head && database.readNow(head)?.type === "commit" ? head : undefined;
  }

  /** Undefined in a new store, and where the ref or its commit is damaged. */
  get head(): ObjectId | undefined {
    return this.#head;
  }

  /** Adds one commit that holds the roots. The objects are durable before the ref names them. */
  async extend(roots: Roots): Promise<void> {
    const head = this.#commit(roots, this.#head);
    await this.#database.loose.sync();
    if (!this.#head || !overwriteRef(this.#repository, head)) replaceRef(this.#repository, head);
    this.#head = head;
  }

  /** Replaces the chain by one with a commit for each set of roots. Whatever they leave out is let go. */
  async rebuild(history: Iterable<Roots>): Promise<void> {
    const pace = pacer();
    let head = this.#commit(new Map(), undefined);
    for (const roots of history) {
      head = this.#commit(roots, head);
      await pace();
    }
    await this.#database.loose.sync();
    replaceRef(this.#repository, head);
    this.#head = head;
  }

  #commit(roots: Roots, parent: ObjectId | undefined): ObjectId {
    const signature = `Forkpoint <> ${Math.floor(Date.now() / 1000)} +0000`;
    const lines = [
      `tree ${this.#holder(roots)}`,
      ...(parent ? [`parent ${parent}`] : []),
      `author ${signature}`,
      `committer ${signature}`,
      "\nKeep\n",
    ];
    return this.#put({ type: "commit", bytes: Buffer.from(lines.join("\n")) });
  }

  /** The usual capture adds one tree, which then serves as it is. */
  #holder(roots: Roots): ObjectId {
    const entries = Array.from(roots, ([id, mode], index) => ({ name: String(index), mode, id }));
    const [only] = entries;
    if (entries.length === 1 && only?.mode === "tree") return only.id;
    return this.#put(encodeTree(sortEntries(entries)));
  }

  #put(object: GitObject): ObjectId {
    const id = idOf(object);
    this.#database.putNow(id, object);
    return id;
  }
}

export function readKeepRef(repository: string): ObjectId | undefined {
  const read = (name: string): string | undefined =>
    ifPresent(() => readFileSync(join(repository, name), "latin1"));
  const loose = read(KEEP_REF);
  if (loose !== undefined) return /^([0-9a-f]{40})\n$/.exec(loose)?.[1];
  return new RegExp(`^([0-9a-f]{40}) ${KEEP_REF}$`, "m").exec(read("packed-refs") ?? "")?.[1];
}

/** A ref keeps its length and fits in one sector, so writing in place is atomic, and saves a rename's sync. */
function overwriteRef(repository: string, commit: ObjectId): boolean {
  const descriptor = ifPresent(() => openSync(join(repository, KEEP_REF), "r+"));
  if (descriptor === undefined) return false;
  try {
    writeSync(descriptor, `${commit}\n`, 0);
    fdatasyncSync(descriptor);
    return true;
  } finally {
    closeSync(descriptor);
  }
}

function replaceRef(repository: string, commit: ObjectId): void {
  const path = join(repository, KEEP_REF);
  // A stock `git gc` packs the ref, and may remove its folder.
  mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY });
  replaceDurably(path, `${commit}\n`);
}
