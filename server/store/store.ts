/** A folder's store: a log, git objects, and the lock that gives them one writer. */
import { chmodSync, existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Low } from "lowdb";
import { isDiskFull } from "../protocol/errors.ts";
import type { LogRecord } from "../protocol/records.ts";
import {
  ifPresent,
  PRIVATE_DIRECTORY,
  renameInStore,
  setAsideDirectory,
  syncDirectoryNow,
  TEMPORARY_PREFIX,
} from "./durable.ts";
import { findRenamedStore, refuseUnsuitableFolder, storeDirectory } from "./location.ts";
import { type Lock, lockStore } from "./lock.ts";
import { Log } from "./log.ts";
import { claimFor, refuseNewerFormat } from "./metadata.ts";
import { ObjectStore } from "./objects.ts";
import { ensureRepository } from "./repository.ts";
import { openState } from "./state.ts";

export interface Store {
  directory: string;
  objects: ObjectStore;
  log: Log;
  /** What was found wrong while opening, in sentences for people. */
  damage: string[];
  /** Small mutable state with one owner. Each name has one instance. */
  state<Data>(name: string, initial: Data): Promise<Low<Data>>;
  /** A place for something that can be deleted and rebuilt. Its parent exists. */
  cachePath(name: string): string;
  /** Deletes the caches, the host's own log, and the damaged files that were set aside. */
  dropCopies(): void;
  /** Marks the store with its folder and this version's format. Call it before each append: a full disk can put it off. */
  claim(): void;
  close(): Promise<void>;
}

export interface OpenedStore {
  store: Store;
  records: LogRecord[];
}

/** Opens a folder's store as its only writer, making or adopting it if need be. Undefined if a host has it. */
export async function openStore({
  home,
  folder,
}: {
  home: string;
  folder: string;
}): Promise<OpenedStore | undefined> {
  refuseUnsuitableFolder(home, folder);
  const directory = storeDirectory(home, folder);
  const renamed = findRenamedStore(home, folder);
  refuseNewerFormat(renamed ?? directory);
  if (renamed && !adoptStore(renamed, directory)) return undefined;

  if (mkdirSync(directory, { recursive: true, mode: PRIVATE_DIRECTORY }))
    syncDirectoryNow(dirname(directory));
  const lock = lockStore(directory);
  if (!lock) return undefined;
  try {
    return await openLocked(directory, folder, lock);
  } catch (error) {
    lock.release();
    throw error;
  }
}

async function openLocked(directory: string, folder: string, lock: Lock): Promise<OpenedStore> {
  const repository = join(directory, "objects.git");
  chmodSync(directory, PRIVATE_DIRECTORY);
  sweep(directory, repository);
  let isClaimed = false;
  const claim = (): void => {
    if (!isClaimed) claimFor(directory, folder);
    isClaimed = true;
  };
  try {
    claim();
  } catch (error) {
    if (!isDiskFull(error)) throw error;
  }
  await ensureRepository(repository);
  mkdirSync(join(directory, "state"), { recursive: true, mode: PRIVATE_DIRECTORY });

  const objects = new ObjectStore(repository);
  const { log, records, damage } = Log.open(directory);
  const caches = join(directory, "cache");
  const states = new Map<string, Promise<unknown>>();
  let isOpen = true;
  const store: Store = {
    directory,
    objects,
    log,
    damage,
    claim,
    state<Data>(name: string, initial: Data) {
      if (!states.has(name))
        states.set(
          name,
          openState(directory, name, initial, (fault) => damage.push(fault)),
        );
      return states.get(name) as Promise<Low<Data>>;
    },
    cachePath(name) {
      const path = join(caches, name);
      mkdirSync(dirname(path), { recursive: true, mode: PRIVATE_DIRECTORY });
      return path;
    },
    dropCopies() {
      for (const path of [caches, setAsideDirectory(directory), join(directory, "host.log")])
        rmSync(path, { recursive: true, force: true });
      mkdirSync(caches, { mode: PRIVATE_DIRECTORY });
    },
    async close() {
      log.close();
      if (isOpen) lock.release();
      isOpen = false;
    },
  };
  return { store, records };
}

/** Removes what a killed host, or its git, left half written. Only the holder of the lock may call it. */
export function sweep(store: string, repository: string): void {
  const packs = join(repository, "objects", "pack");
  const directories = [
    ...["", "state", "cache", "damaged"].map((name) => join(store, name)),
    ...["", "objects", "refs/heads"].map((name) => join(repository, name)),
    packs,
  ];
  for (const directory of directories) {
    const names = ifPresent(() => readdirSync(directory)) ?? [];
    const lacksPack = (name: string): boolean => !names.includes(name.replace(/\.\w+$/, ".pack"));
    for (const name of names) {
      const isOrphan = directory === packs && name.startsWith("pack-") && lacksPack(name);
      if (isOrphan || name.startsWith(TEMPORARY_PREFIX)) {
        rmSync(join(directory, name), { recursive: true, force: true });
      }
    }
  }
}

/** Moves a renamed folder's store to the place of its new path. False if another host has it, or came first. */
export function adoptStore(from: string, to: string): boolean {
  const locks: Lock[] = [];
  const take = (directory: string): boolean => {
    const lock = ifPresent(() => lockStore(directory));
    if (lock) locks.push(lock);
    return lock !== undefined;
  };
  const release = (): void => {
    for (const lock of locks.splice(0)) lock.release();
  };

  try {
    if (!take(from) || !existsSync(from)) return false;
    const isOccupied = existsSync(to);
    if (isOccupied && !take(to)) return false;
    // Windows cannot rename a directory that has an open file in it.
    if (process.platform === "win32") release();
    // An earlier folder at this path keeps its history, out of the way.
    if (isOccupied) renameInStore(to, `${to}-replaced-${Date.now()}`);
    renameInStore(from, to);
    syncDirectoryNow(dirname(to));
    return true;
  } finally {
    release();
  }
}
