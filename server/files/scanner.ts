import type { Stats } from "node:fs";
import { type Pace, pacer } from "../base/pace.ts";
import type { ObjectId, SkippedPath, SkipReason, Snapshot } from "../protocol/snapshot.ts";
import { copyPackedObjects } from "../store/copy-objects.ts";
import { blobId } from "../store/objects/object.ts";
import type { ObjectBatch, ObjectStore } from "../store/objects.ts";
import { ChangeFinder } from "./change-finder.ts";
import { rememberFileCount } from "./differences.ts";
import { contentsRefused, hasCheckedContents, nameRefusal } from "./git-refusals.ts";
import { hashFiles, MANY_FILES } from "./hash-files.ts";
import type { IgnoreSource } from "./ignore-scope.ts";
import { Inventory, treeEntriesOf } from "./inventory.ts";
import { type Manifest, putManifest } from "./manifest.ts";
import { childPath, locate, splitPath } from "./paths.ts";
import type { Policy } from "./policy.ts";
import { ReadAhead } from "./read-ahead.ts";
import { type FileState, type Reading, readEntry, stateOf, statsOf, vouchesFor } from "./read-file.ts";
import type { StatCache } from "./stat-cache.ts";
import { type FileInFolder, tooManyFiles } from "./walk.ts";
import type { Watcher } from "./watcher.ts";

export type Scan = Snapshot & { skipped: SkippedPath[] };

export interface ScanOptions {
  signal?: AbortSignal | undefined;
  /** Called for each file that has to be looked at, and without `total` while those are being counted. */
  onProgress?: ((progress: { done: number; total?: number }) => void) | undefined;
  background?: Background;
}

/** For a scan that nobody waits for. */
export interface Background {
  /** Ends a scan of the whole directory by throwing its reason. The scanner keeps what it has found. */
  interrupt: AbortSignal;
  /** A file whose new contents are refused is skipped as `deferred`. */
  allowance: { covers(path: string, bytes: number): boolean; spend(path: string, bytes: number): void };
}

export interface ScannerParts {
  root: string;
  objects: ObjectStore;
  rules: IgnoreSource;
  maxFileBytes: number;
  maxFiles: number;
  policy: Policy;
  watcher: Watcher;
  cache: StatCache;
  /** What else decides which files are captured. A baseline that was made under other settings saves only reading. */
  settings: string;
  /** The objects of a repository that may have the files' contents already. */
  gitObjects?: () => string | undefined;
}

/** Keeps an inventory in step with the directory and stores it. After a scan that failed it is of no more use. */
export class Scanner {
  readonly inventory: Inventory;
  readonly #finder: ChangeFinder;
  #stored: { manifest: Manifest; id: ObjectId | null } | undefined;

  constructor(private readonly parts: ScannerParts) {
    this.inventory = new Inventory((path) => parts.watcher.unwatch(path));
    this.#finder = new ChangeFinder(parts, this.inventory);
  }

  get lastSkipped(): SkippedPath[] | undefined {
    return this.#stored?.manifest.skipped;
  }

  /** Has the next scan look at the path, whatever the watcher and the stamp say. */
  invalidate(path: string): void {
    this.#finder.invalidate(path);
  }

  async scan(options: ScanOptions): Promise<Scan> {
    const { objects, maxFiles, cache } = this.parts;
    const pace = pacer(options.signal);
    const { files, touched } = await this.#finder.find(() => {
      if (this.#isInterrupted(options)) throw options.background?.interrupt.reason;
      options.onProgress?.({ done: 0 });
      return pace();
    }, [options.signal, options.background?.interrupt]);
    await this.#copyFromGit(files, options);
    const read = await objects.batch((batch) => this.#examine(files, touched, batch, options));
    // Only now are the contents in the store.
    for (const [path, state] of read) cache.record(path, state);
    if (this.#isInterrupted(options)) throw options.background?.interrupt.reason;
    this.#finder.finish();
    if (this.inventory.fileCount > maxFiles) throw tooManyFiles(maxFiles);
    const tree = await this.#storeTrees(pace);
    const { manifest } = this.inventory;
    if (this.#stored?.manifest !== manifest) this.#stored = { manifest, id: putManifest(objects, manifest) };
    await this.#finder.renewBaseline();
    const scan = { tree, manifest: this.#stored.id, skipped: manifest.skipped };
    rememberFileCount(scan, this.inventory.fileCount);
    return scan;
  }

  close(): void {
    this.#finder.close();
  }

  /** Puts every tree and the manifest again, which mends those that are damaged. */
  async storeAgain(): Promise<void> {
    for (const folder of this.inventory.folders.values()) folder.tree = undefined;
    await this.#storeTrees(pacer());
    if (this.#stored) putManifest(this.parts.objects, this.#stored.manifest);
  }

  /** Hashes many new files on all cores, and copies those that git has from there. The rest are read as usual. */
  async #copyFromGit(files: FileInFolder[], { signal, onProgress, background }: ScanOptions): Promise<void> {
    const { root, objects, cache, policy, maxFileBytes: maxBytes, gitObjects } = this.parts;
    const from = files.length >= MANY_FILES && !background && !policy.hasPurgedText && gitObjects?.();
    if (!from) return;
    const paths = this.#unknownAmong(files).filter(
      (path) => path !== "" && !hasCheckedContents(splitPath(path).name),
    );
    if (paths.length < MANY_FILES) return;
    const states = await hashFiles(root, paths, { maxBytes, signal, onProgress });
    await copyPackedObjects(
      objects,
      from,
      Array.from(states.values(), ({ id }) => id),
      signal,
    ).catch((error: unknown) => {
      signal?.throwIfAborted();
      console.error("Copying objects from git failed:", error);
    });
    const pace = pacer(signal);
    for (const [path, state] of states) {
      await pace();
      cache.offer(path, state);
    }
  }

  /** For each file its path if nothing is known of it, and else "". */
  #unknownAmong(files: FileInFolder[]): string[] {
    return files.map(({ folder, name }) => {
      const path = childPath(folder.path, name);
      return folder.entries.has(name) || this.parts.cache.knows(path) ? "" : path;
    });
  }

  /** A scan that follows the watcher goes on, since whoever waits would have to do the same work. */
  #isInterrupted({ background }: ScanOptions): boolean {
    return this.#finder.isPartial && background?.interrupt.aborted === true;
  }

  /** Brings the files up to date in the inventory, and gives those that had to be read. */
  async #examine(
    files: FileInFolder[],
    touched: ReadonlySet<string>,
    batch: ObjectBatch,
    options: ScanOptions,
  ): Promise<Map<string, FileState>> {
    const { signal, onProgress, background } = options;
    const pace = pacer();
    const read = new Map<string, FileState>();
    const ahead = this.#readAhead(files);
    try {
      for (const [done, place] of files.entries()) {
        onProgress?.({ done, total: files.length });
        signal?.throwIfAborted();
        if (this.#isInterrupted(options)) break;
        ahead?.advance(done);
        await pace();
        const path = childPath(place.folder.path, place.name);
        const stats = statsOf(locate(this.parts.root, path));
        const known = stats && this.#recall(path, stats, touched);
        if (known) this.#take(place, known, stats);
        const state = known ? undefined : await this.#read(place, stats, batch, background);
        if (state) read.set(path, state);
      }
      return read;
    } finally {
      await ahead?.stop();
    }
  }

  #readAhead(files: FileInFolder[]): ReadAhead | undefined {
    const { root, maxFileBytes } = this.parts;
    if (files.length < MANY_FILES) return undefined;
    const paths = this.#unknownAmong(files);
    return paths.filter(Boolean).length < MANY_FILES ? undefined : new ReadAhead(root, paths, maxFileBytes);
  }

  /** The file's contents by what is known of its stamp, if that can be trusted. */
  #recall(path: string, stats: Stats, touched: ReadonlySet<string>): FileState | undefined {
    if (stats.isFile() && stats.size > this.parts.maxFileBytes) return undefined;
    // A long write is stamped when it starts and reported when it ends, so an event outweighs an old stamp.
    const last = touched.has(path) ? undefined : this.inventory.fileAt(path);
    return last && vouchesFor(last, stats) ? last : this.parts.cache.lookup(path, stats);
  }

  async #read(
    place: FileInFolder,
    seen: Stats | undefined,
    batch: ObjectBatch,
    background: Background | undefined,
  ): Promise<FileState | undefined> {
    const { root, maxFileBytes, objects, policy } = this.parts;
    const { folder, name } = place;
    const path = childPath(folder.path, name);
    const skip = (reason: SkipReason): undefined => {
      this.inventory.setSkipped(folder, name, reason);
    };
    const isRefused = (size: number): boolean => background?.allowance.covers(path, size) === false;
    if (seen && folder.entries.get(name) === "deferred" && isRefused(seen.size)) return undefined;
    const reading = readEntry(locate(root, path), maxFileBytes, seen);
    if (typeof reading === "string") return skip(reading);
    if (isRefusedByGit(name, reading)) return skip("refused_name");
    if (policy.holdsPurgedText(reading.bytes, path)) return skip("purged_text");
    if (background && !objects.has(blobId(reading.bytes))) {
      if (isRefused(reading.bytes.length)) return skip("deferred");
      background.allowance.spend(path, reading.bytes.length);
    }
    const state = stateOf(await batch.putBlob(reading.bytes), reading.stats, reading.racy);
    this.#take(place, state, reading.stats);
    return state;
  }

  #take({ folder, name }: FileInFolder, state: FileState, { nlink }: Stats): void {
    this.inventory.setFile(folder, name, state);
    const path = childPath(folder.path, name);
    if (nlink > 1) this.inventory.unwatchable.add(path);
    else this.inventory.unwatchable.delete(path);
  }

  async #storeTrees(pace: Pace): Promise<ObjectId> {
    const { objects } = this.parts;
    const stale = this.inventory.staleFolders();
    const store = async (sink: Pick<ObjectBatch | ObjectStore, "putTree">): Promise<void> => {
      for (const folder of stale) {
        await pace();
        const entries = treeEntriesOf(folder);
        this.inventory.setTree(folder, entries.length > 0 ? await sink.putTree(entries) : null);
      }
    };
    await (stale.length > FEW_TREES ? objects.batch(store) : store(objects));
    const tree = this.inventory.root.tree ?? objects.putTree([]);
    objects.keepTree(tree);
    return tree;
  }
}

/** Up to this many are put one by one, which leaves them in memory for the diff that follows. */
const FEW_TREES = 64;

/** The name is judged again, since a link may have taken the place of the file that was listed. */
function isRefusedByGit(name: string, { bytes, stats }: Reading): boolean {
  return stats.isFile() ? contentsRefused(name, bytes) : nameRefusal(name, "link") !== undefined;
}
