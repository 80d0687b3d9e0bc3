import { renameSync, rmSync } from "node:fs";
import { basename, relative } from "node:path";
import { type Pace, pacer } from "../base/pace.ts";
import { Failure } from "../protocol/errors.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import { setAsidePath } from "./durable.ts";
import { runGit } from "./git.ts";
import type { ObjectStore, TreeEntry } from "./objects.ts";
import { type Database, openCopy } from "./objects/database.ts";
import { readKeepRef } from "./objects/keep.ts";
import { decodeTree } from "./objects/tree.ts";
import type { Pack } from "./packs/pack.ts";
import { PackWriter } from "./packs/pack-writer.ts";
import { openPack } from "./packs/packs.ts";
import type { Store } from "./store.ts";

/** An object with no good copy, and the first path that it was found at; empty for a root. */
export interface Loss {
  id: ObjectId;
  path: string;
}

/** One reading of the objects on the disk, past every cache. Packing must not run meanwhile. */
export class Inspection {
  /** Files that fail their hash or checksum, whether or not anything needs them. */
  readonly damagedLoose: ObjectId[] = [];
  readonly damagedPacks: string[] = [];
  /** Whether the ref, or a commit or tree that only serves to keep others, is missing or damaged. */
  chainIsBroken = false;

  readonly #database: Database;
  readonly #pace: Pace;
  readonly #soundPacks: Pack[] = [];
  readonly #soundLoose = new Set<ObjectId>();
  /** For each object seen, whether it and all that it holds can be read. */
  readonly #whole = new Map<ObjectId, boolean>();
  readonly #reported = new Set<ObjectId>();
  #reachable = new Set<ObjectId>();

  static async of(objects: ObjectStore, signal?: AbortSignal): Promise<Inspection> {
    const inspection = new Inspection(objects.database, pacer(signal));
    // Read first, so that all that it reaches is among the files listed next.
    const head = readKeepRef(objects.repository);
    await inspection.#checkFiles();
    await inspection.#followChain(head);
    return inspection;
  }

  private constructor(database: Database, pace: Pace) {
    this.#database = database;
    this.#pace = pace;
  }

  /** How many objects were looked at. */
  get count(): number {
    return this.#whole.size;
  }

  /** Whether a stock `git gc` would keep it. */
  isReachable(id: ObjectId): boolean {
    return this.#reachable.has(id);
  }

  /** Whether the object, and for a tree all that is in it, can be read. */
  async isWhole(id: ObjectId, mode: TreeEntry["mode"]): Promise<boolean> {
    let whole = this.#whole.get(id);
    if (whole !== undefined) return whole;
    await this.#pace();
    if (mode === "tree") {
      const entries = this.#readTree(id);
      whole = entries !== undefined;
      for (const entry of entries ?? []) {
        if (!(this.#whole.get(entry.id) ?? (await this.isWhole(entry.id, entry.mode)))) whole = false;
      }
    } else {
      whole = this.#soundLoose.has(id) || this.#soundPacks.some((pack) => pack.has(id));
      whole ||= (await this.#database.read(id)) !== undefined;
    }
    this.#whole.set(id, whole);
    return whole;
  }

  /** What is lost at or under an object, leaving out what an earlier call gave. */
  async newLosses(id: ObjectId, mode: TreeEntry["mode"], path = ""): Promise<Loss[]> {
    if ((await this.isWhole(id, mode)) || this.#reported.has(id)) return [];
    this.#reported.add(id);
    const entries = mode === "tree" ? this.#readTree(id) : undefined;
    if (!entries) return [{ id, path }];
    const losses: Loss[][] = [];
    for (const entry of entries) {
      losses.push(await this.newLosses(entry.id, entry.mode, path ? `${path}/${entry.name}` : entry.name));
    }
    return losses.flat();
  }

  /** Every path in a tree whose file or folder is lost. None if the tree itself is. */
  async lostPaths(tree: ObjectId): Promise<string[]> {
    const paths: string[][] = [];
    for (const { name, mode, id } of (await this.isWhole(tree, "tree")) ? [] : (this.#readTree(tree) ?? [])) {
      if (await this.isWhole(id, mode)) continue;
      const inside = mode === "tree" ? await this.lostPaths(id) : [];
      paths.push(inside.length > 0 ? inside.map((path) => `${name}/${path}`) : [name]);
    }
    return paths.flat();
  }

  async #checkFiles(): Promise<void> {
    const { loose, packs } = this.#database;
    const stems = packs.stems();
    for (const pack of packs.reload()) if (await pack.isIntact()) this.#soundPacks.push(pack);
    this.damagedPacks.push(...stems.filter((stem) => !this.#soundPacks.some((pack) => pack.stem === stem)));
    for (const id of loose.list()) {
      const copy = loose.read(id);
      if (copy && (await openCopy(copy, id))) this.#soundLoose.add(id);
      else this.damagedLoose.push(id);
      await this.#pace();
    }
  }

  async #followChain(head: ObjectId | undefined): Promise<void> {
    for (let id = head; id !== undefined; ) {
      const text = this.#database.readNow(id)?.bytes.toString("latin1") ?? "";
      const [, tree, parent] = /^tree (\w{40})\n(?:parent (\w{40})\n)?/.exec(text) ?? [];
      if (!tree || !(await this.isWhole(tree, "tree"))) this.chainIsBroken = true;
      id = parent;
    }
    this.#reachable = new Set(this.#whole.keys());
  }

  #readTree(id: ObjectId): TreeEntry[] | undefined {
    const object = this.#database.readNow(id);
    return object?.type === "tree" ? decodeTree(object.bytes) : undefined;
  }
}

/** Moves damaged files out of the repository, after storing again every object that is still good in them. */
export async function salvage(store: Store, { damagedLoose, damagedPacks }: Inspection): Promise<void> {
  const { loose, packs } = store.objects.database;
  for (const id of damagedLoose) renameSync(loose.path(id), setAsidePath(store.directory, id));
  for (const stem of damagedPacks) {
    const pack = openPack(stem) ?? (await indexAgain(store, stem));
    if (await pack?.isIntact()) continue;
    const copy = pack && (await copyWhatIsGood(store, pack));
    // If only its header or checksum was hurt, the copy is the same pack, and has replaced it.
    if (copy?.stem === stem) continue;
    renameSync(`${stem}.pack`, setAsidePath(store.directory, `${basename(stem)}.pack`));
    packs.remove(stem);
  }
  packs.reload();
}

/** Undefined if the pack itself is damaged too. */
async function indexAgain({ objects }: Store, stem: string): Promise<Pack | undefined> {
  rmSync(`${stem}.idx`, { force: true });
  try {
    await runGit(objects.repository, ["index-pack", `${relative(objects.repository, stem)}.pack`]);
  } catch (error) {
    if (!(error instanceof Failure && error.code === "git_failed")) throw error;
  }
  return openPack(stem);
}

async function copyWhatIsGood({ objects }: Store, pack: Pack): Promise<Pack> {
  const writer = new PackWriter(objects.database.packs);
  const pace = pacer();
  try {
    for (const id of pack.index.ids()) {
      const copy = pack.read(id);
      const object = copy && (await openCopy(copy, id));
      if (object) await writer.add(id, object);
      await pace();
    }
    return await writer.finish();
  } finally {
    writer.discard();
  }
}
