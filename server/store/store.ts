import { chmodSync, mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Low } from "lowdb";
import type { LogRecord } from "../protocol/records.ts";
import { adoptStore } from "./adopt.ts";
import { PRIVATE_DIRECTORY, syncDirectoryNow } from "./durable.ts";
import { findRenamedStore, refuseUnsuitableFolder, storeDirectory } from "./location.ts";
import { type Lock, lockStore } from "./lock.ts";
import { Log } from "./log.ts";
import { claimFor, refuseNewerFormat } from "./metadata.ts";
import { ObjectStore } from "./objects.ts";
import { ensureRepository } from "./repository.ts";
import { setAsideDirectory } from "./set-aside.ts";
import { openState } from "./state.ts";
import { sweep } from "./sweep.ts";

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
  /** Deletes the caches, and the damaged files that were set aside. */
  dropCopies(): void;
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
  claimFor(directory, folder);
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
      for (const path of [caches, setAsideDirectory(directory)])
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
