/** Takes snapshots of a directory, and rewrites it to hold one. It knows no thread. */

import { realpathSync } from "node:fs";
import { pathInside } from "../protocol/containment.ts";
import { limits } from "../protocol/limits.ts";
import type { SkippedPath, SkipReason, Snapshot } from "../protocol/snapshot.ts";
import { ifPresent } from "../store/durable.ts";
import { isLoss } from "../store/lost.ts";
import type { ObjectStore } from "../store/objects.ts";
import { Checkout, type Durability } from "./checkout.ts";
import { Displaced } from "./displaced.ts";
import { IgnoreFiles } from "./ignore-files.ts";
import type { IgnoreSource } from "./ignore-scope.ts";
import { makePlan, type Plan } from "./plan.ts";
import { Policy, type PurgedText } from "./policy.ts";
import { readBack } from "./read-back.ts";
import { type Scan, Scanner, type ScannerParts, type ScanOptions } from "./scanner.ts";
import { copyMatchingFiles } from "./seed.ts";
import { StatCache } from "./stat-cache.ts";
import { openWatcher, type WatchMode } from "./open-watcher.ts";
import type { Watching } from "./watcher.ts";

export type { Directory, Plan, Scan };

export interface DirectoryOptions {
  /** A real path. */
  root: string;
  objects: ObjectStore;
  /** Where the stat cache lives from one host to the next. */
  cacheFile: string | undefined;
  /** Absolute paths that are never captured or written. */
  excluded: string[];
  maxFileBytes: number;
  maxFiles?: number;
  rules: IgnoreSource;
  durability?: Durability;
  watch?: WatchMode;
  /** For Watchman. */
  env?: NodeJS.ProcessEnv;
  gitObjects?: ScannerParts["gitObjects"];
  /** Files that hold such text are left out. */
  purgedText?: PurgedText;
}

interface SnapshotOptions extends ScanOptions {
  /** Passed to {@link Directory.protect}. Without it, the earlier ones stay in force. */
  protectedPaths?: ReadonlySet<string>;
}

/** It reads no file until the first snapshot. */
export function openDirectory(options: DirectoryOptions): Directory {
  return new Directory(options);
}

/** A directory's way into the store and back. Calls that scan or write must not overlap. */
class Directory {
  readonly #parts: ScannerParts & { durability: Durability };
  readonly #displaced: Displaced;
  #scanner: Scanner;
  #hasScanned = false;
  #loading: Promise<void> | undefined;

  constructor({
    cacheFile,
    excluded,
    maxFiles = limits.files,
    durability = "synced",
    watch,
    env,
    ...options
  }: DirectoryOptions) {
    const { root, objects } = options;
    const ignoreFiles = new IgnoreFiles(root, cacheFile && `${cacheFile}-rules`);
    const cache = new StatCache({
      root,
      objects,
      ignoreFiles,
      file: cacheFile,
    });
    const inside = pathsInside(root, excluded);
    const policy = new Policy({ ...options, ignoreFiles, excluded: inside });
    const settings = JSON.stringify([options.maxFileBytes, ...inside]);
    this.#parts = {
      ...options,
      maxFiles,
      durability,
      cache,
      policy,
      settings,
      watcher: openWatcher(root, watch, env),
    };
    this.#scanner = new Scanner(this.#parts);
    this.#displaced = new Displaced(root);
  }

  /** Puts the files as they are now into the store, which is then still to be flushed. */
  async snapshot({ protectedPaths, ...options }: SnapshotOptions = {}): Promise<Scan> {
    options.signal?.throwIfAborted();
    const { cache } = this.#parts;
    await (this.#loading ??= cache.load());
    if (protectedPaths) this.protect(protectedPaths);
    try {
      const scan = await this.#scanner.scan(options);
      cache.release();
      if (!this.#hasScanned) await cache.save();
      this.#hasScanned = true;
      return scan;
    } catch (error) {
      if (error === options.background?.interrupt.reason) throw error;
      for (const [path, state] of this.#scanner.inventory.files()) cache.offer(path, state);
      this.#startOver();
      throw error;
    }
  }

  /** `from` is what the directory holds, and `leave` the paths with unsaved text. It writes nothing. */
  async plan(from: Snapshot, to: Snapshot, leave: readonly string[]): Promise<Plan> {
    const { objects, policy } = this.#parts;
    try {
      return await makePlan(objects, policy, { from, to, leave });
    } catch (error) {
      if (!isLoss(error)) throw error;
      await this.#scanner.storeAgain();
      return makePlan(objects, policy, { from, to, leave });
    }
  }

  /** Reads back all that the plan will write or replace, mends it from the directory, or fails with `store_damaged`. */
  prepare(plan: Plan): Promise<void> {
    return readBack(this.#parts.root, this.#parts.objects, this.#scanner, plan);
  }

  /**
   * `kept` lists every path that is left as it was, the plan's own included. It throws when the disk is full.
   * Applying a plan again finishes one that was cut short.
   */
  apply(plan: Plan): Promise<{ kept: SkippedPath[] }> {
    return this.#checkOut(plan, {});
  }

  /** Like `apply`, and holds on to the files that it replaces until `rollBack` or `settle`. */
  applyReversibly(plan: Plan): Promise<{ kept: SkippedPath[] }> {
    return this.#checkOut(plan, { keep: (path) => this.#displaced.keep(path) });
  }

  /** Applies the reverse of the last plan, which needs no room on the disk. */
  async rollBack(reverse: Plan): Promise<void> {
    await this.#checkOut(reverse, { take: (path) => this.#displaced.take(path) });
    await this.settle();
  }

  /** Fills an empty directory with those of a snapshot's files that another directory has, which is quicker than a checkout. */
  async seed(to: Snapshot, source: string): Promise<void> {
    const { root, objects, cache, maxFileBytes } = this.#parts;
    for (const [path, state] of await copyMatchingFiles(objects, to, {
      source,
      root,
      maxBytes: maxFileBytes,
    }))
      cache.offer(path, state);
  }

  /** Frees the room that was held for a rollback. */
  settle(): Promise<void> {
    return this.#displaced.clear();
  }

  /** Leaves these paths out from now on, although no rule may ignore them. */
  protect(paths: ReadonlySet<string>): void {
    const { policy } = this.#parts;
    for (const path of [...paths, ...policy.protectedPaths]) {
      const isIgnored = this.#scanner.inventory.skipAt(path) === "ignored";
      if (!isIgnored && paths.has(path) !== policy.protectedPaths.has(path)) this.#scanner.invalidate(path);
    }
    policy.protectedPaths = new Set(paths);
  }

  /** Has the next snapshot read the path again, whatever the watcher and its stamp say. */
  invalidate(path: string): void {
    this.#parts.cache.withdraw(path);
    this.#scanner.invalidate(path);
  }

  /** Why a capture would leave this path out. It need not exist. */
  leftOut(path: string): Promise<SkipReason | undefined> {
    return this.#parts.policy.leftOut(path);
  }

  /** What the last snapshot left out. Undefined unless that is still in memory. */
  lastSkipped(): SkippedPath[] | undefined {
    return this.#scanner.lastSkipped;
  }

  /** The listener hears of every event, and of the moment from which changes go unreported until the next snapshot. */
  onChange(listener: () => void): void {
    this.#parts.watcher.onChange = listener;
  }

  watching(): Watching {
    return this.#parts.watcher.status();
  }

  /** Forgets all contents, so that the next snapshot reads and puts every file and tree again. */
  async forget(): Promise<void> {
    await this.#loading;
    this.#startOver();
    await this.#parts.cache.clear();
  }

  async close(): Promise<void> {
    this.#parts.watcher.close();
    this.#scanner.close();
    await this.#parts.cache.close();
  }

  async #checkOut(plan: Plan, displaced: Partial<Displaced>): Promise<{ kept: SkippedPath[] }> {
    const { kept, written } = await new Checkout(this.#parts, plan, displaced).run();
    for (const [path, state] of written) {
      this.#parts.cache.offer(path, state);
      this.#parts.cache.record(path, state);
    }
    for (const { path, reason } of kept)
      if (reason === "changed" || reason === "blocked") this.invalidate(path);
    return { kept };
  }

  #startOver(): void {
    this.#parts.watcher.close();
    this.#scanner.close();
    this.#scanner = new Scanner(this.#parts);
  }
}

function pathsInside(root: string, locations: string[]): Set<string> {
  const real = locations.map((location) => ifPresent(() => realpathSync.native(location)) ?? location);
  return new Set(real.flatMap((location) => pathInside(root, location) ?? []));
}
