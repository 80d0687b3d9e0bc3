/** Finds the files that may have changed, the cheapest sure way: by the watcher, by a sweep, or by listing all folders. */
import { basename } from "node:path";
import { type Pace, pacer } from "../base/pace.ts";
import { isRoutine } from "../protocol/snapshot.ts";
import { type Baseline, makeBaseline, restoreInventory } from "./baseline.ts";
import type { Inventory } from "./inventory.ts";
import { childPath, locate } from "./paths.ts";
import { sameStamp, statsOf } from "./read-file.ts";
import type { ScannerParts } from "./scanner.ts";
import { Sweep } from "./sweep.ts";
import { hasChanged, UnwatchedChanges } from "./unwatched-changes.ts";
import { type FileInFolder, listingOf, Walk } from "./walk.ts";

export class ChangeFinder {
  readonly #unwatched: UnwatchedChanges;
  #invalidated = new Set<string>();
  #rootIdentity: string | undefined;
  /** Set from the start of a walk through the whole directory until one has looked at every file. */
  #isPartial = false;
  /** Set from when the watcher has missed something until a sweep has made up for it. */
  #needsSweep = false;
  #baseline: Baseline | undefined;
  #sweep: Sweep | undefined;

  constructor(
    private readonly parts: ScannerParts,
    private readonly inventory: Inventory,
  ) {
    this.#unwatched = new UnwatchedChanges(parts.root, parts.rules, inventory);
  }

  get isPartial(): boolean {
    return this.#isPartial;
  }

  invalidate(path: string): void {
    this.#invalidated.add(path);
  }

  /** Says that every file which `find` gave has been looked at. Until then, it gives them again. */
  finish(): void {
    this.#isPartial = false;
    this.#invalidated = new Set();
  }

  close(): void {
    this.#sweep?.stop();
  }

  /** Brings the folders up to date, and gives the files to look at. `touched` paths are read whatever their stamps say. */
  async find(
    pace: Pace,
    signals: (AbortSignal | undefined)[],
  ): Promise<{ files: FileInFolder[]; touched: Set<string> }> {
    const { root, watcher } = this.parts;
    const { paths: touched, folders = [], complete } = await watcher.takeTouched();
    for (const path of this.#invalidated) touched.add(path);
    // They are kept until the scan has ended, in case it is interrupted.
    this.#invalidated = touched;
    const walk = new Walk({ ...this.parts, inventory: this.inventory, pace });
    const stats = statsOf(root);
    const identity = stats && `${stats.dev} ${stats.ino} ${stats.birthtimeMs}`;
    // An event about the root itself bears its name. The folder that is there now may not be the one watched.
    const sameRoot =
      identity !== undefined && identity === this.#rootIdentity && !touched.has(basename(root));
    this.#rootIdentity = identity;
    this.#needsSweep ||= !complete;
    const saved = this.parts.cache.takeBaseline();
    const restored = saved && (await this.#restore(saved));
    const baseline = this.#baseline;
    this.#isPartial ||= !sameRoot && saved?.settings !== this.parts.settings;
    if (this.#isPartial || !baseline) {
      this.#baseline = undefined;
      await walk.enter(this.inventory.root);
    } else if (this.#needsSweep) {
      const swept =
        restored?.swept ??
        (await this.#sweepOf(baseline).run(AbortSignal.any(signals.filter((each) => each !== undefined))));
      const changed = await this.#changedAmong(
        new Set([...swept, ...this.inventory.changed, ...this.#restlessSkips()]),
      );
      await walk.follow([
        ...touched,
        ...changed,
        ...(restored?.doubtful ?? []),
        ...(await this.#unwatched.pathsUnderChangedRules()),
      ]);
    } else {
      await walk.follow([
        ...touched,
        ...(await this.#changedAmong(folders)),
        ...(await this.#unwatched.find()),
      ]);
    }
    this.#needsSweep = false;
    return { files: walk.files, touched };
  }

  /** Takes up an earlier host's inventory, while other cores already check it against the disk. */
  async #restore(baseline: Baseline): Promise<{ swept: string[]; doubtful: string[] }> {
    const pace = pacer();
    for (const { path } of baseline.folders) {
      this.parts.watcher.watch(path);
      await pace();
    }
    this.#baseline = baseline;
    this.#needsSweep = true;
    const [swept, doubtful] = await Promise.all([
      this.#sweepOf(baseline).run(),
      restoreInventory(this.inventory, baseline, { ...this.parts, pace }),
    ]);
    return { swept, doubtful };
  }

  /** Makes a new baseline if the last is out of date. The inventory's trees must be stored. */
  async renewBaseline(): Promise<void> {
    if (this.#baseline && !this.inventory.hasOutgrownBaseline && !this.parts.cache.isLong) return;
    this.#baseline = await makeBaseline(this.inventory, this.parts.settings, pacer());
    this.inventory.changed.clear();
    this.#sweep?.stop();
    this.#sweep = undefined;
    this.parts.cache.startFrom(this.#baseline);
  }

  #sweepOf(baseline: Baseline): Sweep {
    return (this.#sweep ??= new Sweep(this.parts.root, baseline));
  }

  /** What is left out for its size or its contents, and rules that ignore themselves, can change unseen by a sweep. */
  #restlessSkips(): string[] {
    return this.inventory.manifest.skipped
      .filter(
        (skip) =>
          (!isRoutine(skip) && skip.reason !== "protected") ||
          /(^|\/)\.(git|forkpoint)ignore$/.test(skip.path),
      )
      .map(({ path }) => path);
  }

  /** What a walk has to follow for those of these paths that are not as the inventory has them. */
  async #changedAmong(paths: Iterable<string>): Promise<string[]> {
    const { root, watcher } = this.parts;
    const { inventory } = this;
    const [changed, pace]: [string[], Pace] = [[], pacer()];
    for (const path of paths) {
      await pace();
      const folder = inventory.folders.get(path);
      if (!folder) {
        // One that has gone since the baseline can only come back by a change to its folder.
        if ((inventory.fileAt(path) ?? inventory.skipAt(path)) && hasChanged(root, inventory, path))
          changed.push(path);
        continue;
      }
      const stats = statsOf(locate(root, path));
      if (!stats?.isDirectory()) changed.push(path);
      else if (!folder.stamp || !sameStamp(folder.stamp, stats)) {
        // It may be another folder by the same name.
        watcher.watch(path);
        changed.push(listingOf(folder));
        for (const [name, entry] of folder.entries)
          if (typeof entry === "string") changed.push(childPath(path, name));
      }
    }
    return changed;
  }
}
