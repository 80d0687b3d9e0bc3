import { lstatSync, unlinkSync } from "node:fs";
import { pacer } from "../base/pace.ts";
import { systemCode } from "../protocol/errors.ts";
import type { FileVersion, SkippedPath, SkipReason } from "../protocol/snapshot.ts";
import { retryOnSharingViolation } from "../store/durable.ts";
import { blobId, type ObjectStore } from "../store/objects.ts";
import type { Displaced } from "./displaced.ts";
import { Folders } from "./folders.ts";
import { treeModeOf } from "./inventory.ts";
import { privateMode } from "./manifest.ts";
import { byPath, databaseOf, foldersHolding, locate } from "./paths.ts";
import type { Plan } from "./plan.ts";
import { type FileState, isRacy, readEntry, sameStamp, stateOf, statsOf } from "./read-file.ts";
import { Staging } from "./staging.ts";
import type { TreeChange } from "./trees.ts";

/** `synced` files are on the disk before they take their names. `unsynced` suits a directory that is disposable. */
export type Durability = "synced" | "unsynced";

interface CheckoutParts {
  root: string;
  objects: ObjectStore;
  maxFileBytes: number;
  durability: Durability;
}

interface CheckoutResult {
  kept: SkippedPath[];
  written: Map<string, FileState>;
}

/** Carries out one plan. No path is replaced or deleted unless it was just seen to hold what the plan expects. */
export class Checkout {
  readonly #folders: Folders;
  readonly #staging: Staging;
  readonly #pace = pacer();
  readonly #kept: SkippedPath[];
  readonly #written = new Map<string, FileState>();
  /** Paths that got a displaced file back, which a program that held it open may have changed. */
  readonly #putBack = new Set<string>();
  #wasRefused = false;

  constructor(
    private readonly parts: CheckoutParts,
    private readonly plan: Plan,
    private readonly displaced: Partial<Pick<Displaced, "keep" | "take">>,
  ) {
    this.#folders = new Folders(parts.root, plan.modes);
    this.#staging = new Staging(parts.root);
    this.#kept = [...plan.kept];
  }

  async run(): Promise<CheckoutResult> {
    const { remodedFolders } = this.plan;
    const changes = this.#withoutBusyDatabases(this.plan.changes);
    const writes = changes.filter((change): change is Write => change.after !== undefined);
    const deletions = changes.filter(({ after }) => !after);
    // Deleting comes first: it frees the names that a change of type or of letter case needs.
    for (const change of deletions) {
      await this.#pace();
      this.#attempt(change.path, () => this.#delete(change));
    }
    const needed = foldersHolding(writes.map(({ path }) => path));
    await this.#folders.removeEmptied(
      deletions.map(({ path }) => path),
      needed,
    );
    this.#folders.conceal(remodedFolders);
    for (let at = 0; at < writes.length; at += GROUP_FILES)
      await this.#write(writes.slice(at, at + GROUP_FILES));
    if (this.parts.durability === "synced") await this.#folders.sync();
    for (const path of await this.#folders.finish(remodedFolders))
      this.#kept.push({ path, reason: "unwritable" });
    const now = Date.now();
    for (const state of this.#written.values()) state.racy = isRacy(state, now);
    return { kept: this.#kept.sort(byPath), written: this.#written };
  }

  /** A database and its journals are replaced together, or not at all if one has changed since the plan. */
  #withoutBusyDatabases(changes: TreeChange[]): TreeChange[] {
    const databases = new Set(
      changes.flatMap(({ path }) => (databaseOf(path) === path ? [] : databaseOf(path))),
    );
    const isBusy = (change: TreeChange): boolean =>
      databases.has(databaseOf(change.path)) &&
      this.#folders.surelyLeadTo(change.path) &&
      this.#inspect(change) === "changed";
    const busy = new Set(changes.filter(isBusy).map(({ path }) => databaseOf(path)));
    for (const { path } of changes)
      if (busy.has(databaseOf(path))) this.#kept.push({ path, reason: "changed" });
    return changes.filter(({ path }) => !busy.has(databaseOf(path)));
  }

  #delete(change: TreeChange): Outcome {
    const { path } = change;
    if (!this.#folders.leadTo(path)) return "done";
    this.#staging.discard(path);
    const found = this.#inspect(change);
    if (found === "nothing" || found === "folder") return "done";
    if (found !== "before") return found;
    this.displaced.keep?.(path);
    unlinkSync(this.#locate(path));
    this.#folders.noteChange(path);
    return "done";
  }

  async #write(group: Write[]): Promise<void> {
    const staged: Write[] = [];
    try {
      for (const change of group) {
        const bytes = await this.parts.objects.readBlob(change.after.id);
        if (this.#attempt(change.path, () => this.#stage(change, bytes)) === "staged") staged.push(change);
      }
      if (this.parts.durability === "synced") await this.#staging.sync();
      this.#staging.close();
      for (const change of staged) {
        await this.#pace();
        this.#attempt(change.path, () => this.#replace(change));
      }
    } finally {
      this.#staging.close();
      for (const { path } of group) {
        if (!this.#written.has(path) && this.#folders.surelyLeadTo(path)) this.#staging.discard(path);
      }
    }
  }

  #stage(change: Write, bytes: Buffer): Outcome {
    const { path, after } = change;
    if (!this.#folders.makeWayTo(path)) return "blocked";
    // A rollback on a full disk has no room to write again what was never replaced.
    if (statsOf(this.#locate(path))?.size === bytes.length && this.#inspect(change) === "done") return "done";
    const displaced = this.displaced.take?.(path);
    if (displaced === undefined) this.#staging.add(path, after, bytes, this.plan.modes[path]);
    else {
      this.#staging.adopt(path, displaced);
      this.#putBack.add(path);
    }
    return "staged";
  }

  #replace(change: Write): Outcome {
    const { path, before, after } = change;
    if (!this.#folders.leadTo(path)) return "blocked";
    const found = this.#inspect(change);
    if (found === "folder") {
      if (!this.#folders.removeHollow(path)) return "blocked";
    } else if (found === "nothing") {
      if (before) return "changed";
    } else if (found !== "before") {
      return found;
    } else {
      this.displaced.keep?.(path);
    }
    const stats = this.#staging.publish(path);
    this.#folders.noteChange(path);
    if (stats && !this.#putBack.has(path)) this.#written.set(path, stateOf(after.id, stats, true));
    return "done";
  }

  /** What is at the path this instant, by its bytes: no stamp is trusted here. */
  #inspect({ path, before, after }: TreeChange): Found {
    const location = this.#locate(path);
    const stats = lstatSync(location, { throwIfNoEntry: false });
    if (!stats) return "nothing";
    if (stats.isDirectory()) return "folder";
    const reading = readEntry(location, this.parts.maxFileBytes, stats);
    if (typeof reading === "string") return reading === "vanished" ? "changed" : reading;
    const id = blobId(reading.bytes);
    if (!sameStamp(reading.stats, lstatSync(location))) return "changed";
    const mode = treeModeOf(reading.stats.mode);
    const sameMode = mode === "symlink" || privateMode(reading.stats.mode) === this.plan.modes[path];
    if (id === after?.id && mode === after.mode && sameMode) return "done";
    const holds = (version?: FileVersion): boolean =>
      id === version?.id && (mode === "symlink") === (version.mode === "symlink");
    return holds(before) || holds(after) ? "before" : "changed";
  }

  /** Keeps the path when the step gives a reason or fails for it. Faults of the whole disk end the checkout. */
  #attempt(path: string, step: () => Outcome): Outcome {
    let outcome: Outcome;
    try {
      // Where one refusal lasted, many more may, as in a folder of read-only files.
      outcome = this.#wasRefused ? step() : retryOnSharingViolation(step);
    } catch (error) {
      const code = systemCode(error);
      if (code === undefined || fatalCodes.has(code)) throw error;
      outcome = "unwritable";
      this.#wasRefused = true;
    }
    if (outcome !== "done" && outcome !== "staged") this.#kept.push({ path, reason: outcome });
    return outcome;
  }

  #locate(path: string): string | Buffer {
    return locate(this.parts.root, path);
  }
}

type Write = TreeChange & { after: FileVersion };

type Outcome = "done" | "staged" | SkipReason;

/** `before`: bytes that the store has, and that may go. `done`: just what the plan would put there. */
type Found = "nothing" | "folder" | "before" | "done" | SkipReason;

/** How many files are staged, and held open, at once. */
const GROUP_FILES = 64;

const fatalCodes = new Set(["ENOSPC", "EDQUOT", "EFBIG", "EIO", "EMFILE", "ENFILE", "ENOMEM"]);
