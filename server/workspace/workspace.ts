/** One open folder: its history, its services, and the lock on its files. It knows no use case. */

import { IdleAgents } from "../acp/idle-agents.ts";
import { McpServers } from "../agent/mcp-servers.ts";
import { Activity } from "../base/activity.ts";
import { Queue } from "../base/queue.ts";
import type { Directory } from "../files/directory.ts";
import type { History } from "../history/history.ts";
import { repairAndApply } from "../history/repair.ts";
import type { HistoryRecord, LogRecord, OperationRecord } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import type { Repository } from "../repository/repository.ts";
import type { ScratchAdapter } from "../sandbox/scratch/scratch-adapter.ts";
import type { ObjectStore } from "../store/objects.ts";
import type { Store } from "../store/store.ts";
import { Attempts } from "./attempts.ts";
import { AutoCapturer } from "./auto-capture.ts";
import { Checks } from "./checks.ts";
import { Clients } from "./clients.ts";
import { type Elsewhere, openElsewhere } from "./elsewhere/elsewhere.ts";
import { GitFollower } from "./git/follow.ts";
import { type KnowledgeBase, openKnowledge } from "./knowledge.ts";
import { type FolderAccess, LockedFolder } from "./locked-folder.ts";
import { type NoteIndex, openNotes } from "./notes.ts";
import { Packer } from "./packer.ts";
import { RunningTurns } from "./running-turns.ts";
import { openScratch } from "./sandboxes.ts";
import type { Secrets } from "./secrets.ts";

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
  secrets: Secrets;
  /** Its history is from elsewhere, and can only be read. */
  isForeign?: boolean;
}

export class Workspace {
  readonly root: string;
  readonly home: string;
  readonly maxFileBytes: number;
  readonly store: Store;
  readonly objects: ObjectStore;
  readonly history: History;
  readonly repository: Repository;
  readonly secrets: Secrets;
  /** The questions about the files that need no lock. */
  readonly files: Pick<Directory, "leftOut" | "lastSkipped" | "watching" | "onChange">;

  readonly isForeign: boolean;

  readonly #directory: Directory;
  readonly #lockQueue = new Queue();
  #lockRequests = 0;
  #backgroundWork: AbortController | undefined;
  readonly #listeners = new Set<(records: LogRecord[]) => void>();
  readonly #caches = new Map<unknown, object>();
  /** For one that is over a history from elsewhere: the folder's own. */
  #local: Workspace | undefined;
  #scratch: ScratchAdapter | undefined;
  #mcpServers: McpServers | undefined;

  readonly activity = new Activity();
  readonly clients = new Clients();
  readonly turns = new RunningTurns(this);
  readonly attempts = new Attempts(this);
  readonly checks = new Checks(this);
  readonly gitFollower = new GitFollower(this);
  readonly idleAgents = new IdleAgents();
  readonly packer = new Packer(this);
  readonly autoCapturer = new AutoCapturer(this);

  constructor(parts: WorkspaceParts) {
    this.root = parts.root;
    this.home = parts.home;
    this.maxFileBytes = parts.maxFileBytes;
    this.store = parts.store;
    this.objects = parts.store.objects;
    this.history = parts.history;
    this.repository = parts.repository;
    this.secrets = parts.secrets;
    this.isForeign = parts.isForeign ?? false;
    this.files = this.#directory = parts.directory;
  }

  get scratch(): ScratchAdapter {
    return this.#local?.scratch ?? (this.#scratch ??= openScratch(this));
  }

  get mcpServers(): McpServers {
    return (this.#mcpServers ??= new McpServers());
  }

  get notes(): NoteIndex {
    return this.cached(openNotes);
  }

  get knowledge(): KnowledgeBase {
    return this.cached(openKnowledge);
  }

  /** The threads of other worktrees, and those that were fetched. */
  get elsewhere(): Elsewhere {
    return this.cached(openElsewhere);
  }

  /** A workspace over a history from elsewhere, so that all that reads this one can read that one too. */
  over(history: History, objects: ObjectStore): Workspace {
    const { root, home, maxFileBytes, repository, secrets } = this;
    const store = { ...this.store, objects };
    const workspace = new Workspace({
      root,
      home,
      maxFileBytes,
      repository,
      secrets,
      store,
      history,
      directory: this.#directory,
      isForeign: true,
    });
    workspace.#local = this;
    return workspace;
  }

  /** Runs `work` with the folder to itself, after all work that asked earlier. It must not ask for the lock again. */
  lock<Value>(work: (folder: LockedFolder) => Value | Promise<Value>): Promise<Value> {
    if (this.isForeign) throw new Error("A history from elsewhere has no folder.");
    const access: FolderAccess = {
      directory: this.#directory,
      append: (build) => this.#append(build),
      forget: () => this.#forget(),
      rewriteLog: () => this.#rewriteLog(),
    };
    this.#backgroundWork?.abort();
    this.#lockRequests++;
    return this.#lockQueue.run(() =>
      LockedFolder.lend(this, access, work).finally(() => this.#lockRequests--),
    );
  }

  /** Like `lock`, for work that should give way: `wanted` is aborted as soon as anyone else asks for the lock. */
  lockInBackground<Value>(
    work: (folder: LockedFolder, wanted: AbortSignal) => Promise<Value>,
  ): Promise<Value> {
    const wanted = new AbortController();
    const result = this.lock((folder) => work(folder, wanted.signal));
    this.#backgroundWork = wanted;
    return result;
  }

  get isLocked(): boolean {
    return this.#lockRequests > 0;
  }

  /** Takes the lock while nothing else at all runs, so that no object is between being stored and being logged. */
  lockAlone<Value>(work: (folder: LockedFolder) => Promise<Value>): Promise<Value> {
    this.turns.requireNone();
    this.packer.reset();
    this.checks.stopStanding();
    return this.activity.alone(() => {
      // An observed turn may have begun meanwhile, and is no work that can be waited for.
      this.turns.requireNone();
      return this.lock(work);
    });
  }

  /**
   * Makes all objects durable, and then logs the records as one. `build` runs in the same tick as the write,
   * so the parents and names that it reads from history are still true. Records that say where the folder is
   * go through `LockedFolder.record`.
   */
  record<const Records extends (HistoryRecord | OperationRecord)[]>(build: () => Records): Promise<Records> {
    return this.#append(build);
  }

  /** Stores a text that is no file of the folder, such as a command's output. */
  putText(text: string): ObjectId {
    return this.objects.putBlob(this.secrets.hide(text));
  }

  /** Listeners are on every capture's path: they note what happened, and do their work later. Returns the way to stop. */
  onRecorded(listener: (records: LogRecord[]) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  /** What `create` made at its first use. It must be safe to drop, since a purge or a repair drops it. */
  cached<Cache extends object>(create: (workspace: Workspace) => Cache): Cache {
    if (!this.#caches.has(create)) this.#caches.set(create, create(this));
    return this.#caches.get(create) as Cache;
  }

  /** Runs work that no caller waits for. The host stays for it, and logs its failure. */
  inBackground(what: string, work: () => Promise<unknown>): void {
    this.activity.hold(work).catch((error: unknown) => console.error(`${what} failed:`, error));
  }

  async close(): Promise<void> {
    this.autoCapturer.close();
    await this.activity.stop();
    await this.turns.endOverdue().catch((error: unknown) => console.error("Ending a turn failed:", error));
    this.packer.close();
    await this.idleAgents.close();
    await this.#mcpServers?.close();
    await this.#scratch?.close();
    await this.lock(() => this.#directory.close());
    await this.store.close();
  }

  async #append<const Records extends LogRecord[]>(build: () => Records): Promise<Records> {
    if (this.isForeign) throw new Error("A history from elsewhere cannot be written.");
    await this.objects.flush();
    const records = build().map((record) => this.secrets.hideInRecord(record)) as Records;
    if (records.length === 0) return records;
    this.store.claim();
    this.store.log.append(records);
    for (const record of records) repairAndApply(this.history, record);
    if (records.some(({ type }) => type === "position"))
      this.idleAgents.closeSessions(this.history.current.id);
    for (const listener of this.#listeners) listener(records);
    if (!records.every((record) => record.type === "capture" && record.kind === "auto"))
      this.clients.announce("changed", {});
    return records;
  }

  #rewriteLog(): void {
    const records = this.store.log.rewrite((record) => this.secrets.hideInRecord(record));
    this.history.clear();
    for (const record of records) repairAndApply(this.history, record);
    this.#caches.clear();
    this.clients.announce("changed", {});
  }

  /** The list of all that may hold a file's contents in memory, and that a purge must therefore forget. */
  async #forget(): Promise<void> {
    this.#caches.clear();
    await this.idleAgents.close();
    await this.#mcpServers?.close();
    await this.#scratch?.close();
    this.#mcpServers = this.#scratch = undefined;
    await this.#directory.forget();
  }
}
