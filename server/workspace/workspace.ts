import { Activity } from "../base/activity.ts";
import { Queue } from "../base/queue.ts";
import type { Directory } from "../files/directory.ts";
import type { History } from "../history/history.ts";
import type { Notifications } from "../protocol/connection.ts";
import type { LogRecord } from "../protocol/records.ts";
import type { Repository } from "../repository/repository.ts";
import type { ObjectStore } from "../store/objects.ts";
import type { Store } from "../store/store.ts";
import type { Client } from "./context.ts";
import { RunningTurns } from "./running-turns.ts";

export interface WorkspaceParts {
  /** The folder's real path. */
  root: string;
  /** Where all stores are. */
  home: string;
  maxFileBytes: number;
  store: Store;
  history: History;
  directory: Directory;
  repository: Repository;
}

/** What a feature remembers about one workspace. It is closed when the host stops or forgets it. */
type FeatureState = object & {
  close?(): void | Promise<void>;
  /** It outlasts a purge, because it holds nothing that was read from the store. */
  lasting?: true;
};

/** One open folder: the parts that use cases combine, and the only way to add to its log. */
export class Workspace {
  readonly root: string;
  readonly home: string;
  readonly maxFileBytes: number;
  readonly store: Store;
  readonly objects: ObjectStore;
  readonly history: History;
  readonly directory: Directory;
  readonly repository: Repository;

  /** Whatever reads or writes the folder's files, or moves its position, runs here. */
  readonly queue = new Queue();
  readonly activity = new Activity();
  readonly turns = new RunningTurns(() => this.announce("changed", {}));
  readonly clients = new Set<Client>();

  readonly #states = new Map<unknown, FeatureState>();
  readonly #listeners = new Set<(records: LogRecord[]) => void>();

  constructor(parts: WorkspaceParts) {
    this.root = parts.root;
    this.home = parts.home;
    this.maxFileBytes = parts.maxFileBytes;
    this.store = parts.store;
    this.objects = parts.store.objects;
    this.history = parts.history;
    this.directory = parts.directory;
    this.repository = parts.repository;
  }

  /**
   * Makes all objects durable, and then logs the records as one. `build` runs in the same tick as the write,
   * so the parents and names that it reads from history are still true.
   */
  async record<const Records extends LogRecord[]>(build: () => Records): Promise<Records> {
    await this.objects.flush();
    const records = build();
    if (records.length === 0) return records;
    this.store.log.append(records);
    for (const record of records) this.history.apply(record);
    for (const listener of this.#listeners) listener(records);
    this.announce("changed", {});
    return records;
  }

  /** Listeners are on every capture's path: they note what happened, and do their work later. Returns the way to stop. */
  onRecorded(listener: (records: LogRecord[]) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  announce<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    for (const client of this.clients) client.notify(name, params);
  }

  /** A feature's own state, made by `create` at first use. */
  state<State extends FeatureState>(create: (workspace: Workspace) => State): State {
    if (!this.#states.has(create)) this.#states.set(create, create(this));
    return this.#states.get(create) as State;
  }

  /** Drops what features remember, so that nothing that was purged lives on in memory. */
  async forgetStates(): Promise<void> {
    for (const [create, state] of [...this.#states].reverse()) {
      if (state.lasting) continue;
      this.#states.delete(create);
      await state.close?.();
    }
  }

  /** Runs work that no caller waits for. The host stays for it, and logs its failure. */
  inBackground(what: string, work: () => Promise<unknown>): void {
    this.activity.hold(work).catch((error: unknown) => console.error(`${what} failed:`, error));
  }

  async close(): Promise<void> {
    await this.activity.stop();
    for (const state of [...this.#states.values()].reverse()) await state.close?.();
    await this.queue.run(() => this.directory.close());
    await this.store.close();
  }
}
