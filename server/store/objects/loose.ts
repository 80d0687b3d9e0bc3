import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, sep } from "node:path";
import { systemCode } from "../../protocol/errors.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import {
  ifPresent,
  PRIVATE_DIRECTORY,
  PRIVATE_FILE,
  renameInStore,
  syncDirectory,
  syncFile,
  temporaryPath,
} from "../durable.ts";
import type { Copy } from "./database.ts";
import { type GitObject, headerOf, type ObjectType } from "./object.ts";

/** Syncs that run at once, so that the file system commits them together. Each holds a descriptor. */
const SYNCS_AT_ONCE = 64;

/** The objects that have a file each. */
export class LooseObjects {
  readonly #directory: string;
  #unsynced = new Set<ObjectId>();
  /** Whether a fan-out folder may be there whose own name is not durable. */
  #hasNewFolder = true;

  constructor(directory: string) {
    this.#directory = directory;
  }

  path(id: ObjectId): string {
    return `${this.#folderOf(id)}${sep}${id.slice(2)}`;
  }

  /** An empty file, which is what a power cut leaves, does not count. */
  has(id: ObjectId): boolean {
    return this.size(id) > 0;
  }

  size(id: ObjectId): number {
    return statSync(this.path(id), { throwIfNoEntry: false })?.size ?? 0;
  }

  list(): ObjectId[] {
    return readdirSync(this.#directory)
      .filter((folder) => /^[0-9a-f]{2}$/.test(folder))
      .flatMap((folder) =>
        (ifPresent(() => readdirSync(join(this.#directory, folder))) ?? []).map((name) => folder + name),
      )
      .filter((id) => /^[0-9a-f]{40}$/.test(id));
  }

  read(id: ObjectId): Copy | undefined {
    // Most look-ups miss, and an exception costs more than a second call.
    const stream = this.has(id) && ifPresent(() => readFileSync(this.path(id)));
    return stream ? { parts: [{ stream }], assemble: ([whole]) => whole && parseLoose(whole) } : undefined;
  }

  /** The file appears whole or not at all, and is durable after the next {@link sync}. */
  write(id: ObjectId, compressed: Buffer): void {
    const path = this.path(id);
    const temporary = temporaryPath(this.#directory);
    try {
      writeFileSync(temporary, compressed, { mode: PRIVATE_FILE });
      const folder = this.#folderOf(id);
      if (!existsSync(folder)) {
        mkdirSync(folder, { recursive: true, mode: PRIVATE_DIRECTORY });
        this.#hasNewFolder = true;
      }
      renameInStore(temporary, path);
    } catch (error) {
      rmSync(temporary, { force: true });
      throw error;
    }
    this.#unsynced.add(id);
  }

  /** A file that is already there may come from a host that died before it synced. */
  adopt(id: ObjectId): void {
    if (this.has(id)) this.#unsynced.add(id);
  }

  remove(id: ObjectId): void {
    rmSync(this.path(id), { force: true });
  }

  async sync(): Promise<void> {
    const ids = [...this.#unsynced];
    const folders = new Set(ids.map((id) => this.#folderOf(id)));
    if (this.#hasNewFolder) folders.add(this.#directory);
    this.#unsynced = new Set();
    this.#hasNewFolder = false;
    const syncs = [
      ...ids.map((id) => () => syncFile(this.path(id))),
      ...Array.from(folders, (folder) => () => syncDirectory(folder)),
    ];
    try {
      for (let at = 0; at < syncs.length; at += SYNCS_AT_ONCE) {
        await Promise.all(syncs.slice(at, at + SYNCS_AT_ONCE).map(unlessPacked));
      }
    } catch (error) {
      for (const id of ids) this.#unsynced.add(id);
      this.#hasNewFolder = true;
      throw error;
    }
  }

  /** Not by `join`, whose tidying of a long path shows in the time of a capture. */
  #folderOf(id: ObjectId): string {
    return `${this.#directory}${sep}${id.slice(0, 2)}`;
  }
}

/** What a loose object's file holds, before compression. */
export function looseForm(object: GitObject): Buffer {
  return Buffer.concat([headerOf(object), object.bytes]);
}

function parseLoose(whole: Buffer): GitObject | undefined {
  const header = /^(blob|tree|commit) (\d+)\0/.exec(whole.toString("latin1", 0, 32));
  if (!header) return undefined;
  const bytes = whole.subarray(header[0].length);
  return bytes.length === Number(header[2]) ? { type: header[1] as ObjectType, bytes } : undefined;
}

/** Packing removes a loose file only once its pack is durable. */
async function unlessPacked(sync: () => Promise<void>): Promise<void> {
  try {
    await sync();
  } catch (error) {
    if (systemCode(error) !== "ENOENT") throw error;
  }
}
