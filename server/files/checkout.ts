import {
  closeSync,
  fchmodSync,
  fstatSync,
  fsync,
  lstatSync,
  openSync,
  renameSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { promisify } from "node:util";
import { systemCode } from "../protocol/errors.ts";
import type { SkippedPath, SkipReason } from "../protocol/snapshot.ts";
import { blobId, type ObjectStore } from "../store/objects.ts";
import { pacer } from "../store/pace.ts";
import { Folders } from "./folders.ts";
import { treeModeOf } from "./inventory.ts";
import { privateMode, READABLE_BY_OTHERS } from "./manifest.ts";
import { byPath, foldersAbove, locate, splitPath } from "./paths.ts";
import type { Plan } from "./plan.ts";
import { type FileState, isRacy, readEntry, sameStamp, stateOf, statsOf } from "./read-file.ts";
import { temporaryPathFor } from "./temporary-name.ts";
import type { FileVersion, TreeChange } from "./trees.ts";

/** `synced` files are on the disk before they take their names. `unsynced` suits a directory that is disposable. */
export type Durability = "synced" | "unsynced";

export interface CheckoutParts {
  root: string;
  objects: ObjectStore;
  maxFileBytes: number;
  durability: Durability;
}

export interface CheckoutResult {
  kept: SkippedPath[];
  written: Map<string, FileState>;
}

/** Carries out one plan. No path is replaced or deleted unless it was just seen to hold what the plan expects. */
export class Checkout {
  private readonly folders: Folders;
  private readonly pace = pacer();
  private readonly kept: SkippedPath[];
  private readonly written = new Map<string, FileState>();

  constructor(
    private readonly parts: CheckoutParts,
    private readonly plan: Plan,
  ) {
    this.folders = new Folders(parts.root, plan.modes);
    this.kept = [...plan.kept];
  }

  async run(): Promise<CheckoutResult> {
    const { changes, remodedFolders } = this.plan;
    const writes = changes.filter((change): change is Write => change.after !== undefined);
    const deletions = changes.filter(({ after }) => !after);
    // Deleting comes first: it frees the names that a change of type or of letter case needs.
    for (const change of deletions) {
      await this.pace();
      this.attempt(change.path, () => this.delete(change));
    }
    const needed = new Set(writes.flatMap(({ path }) => [...foldersAbove(path)]));
    this.folders.removeEmptied(
      deletions.map(({ path }) => path),
      needed,
    );
    this.folders.conceal(remodedFolders);
    for (let at = 0; at < writes.length; at += GROUP_FILES)
      await this.write(writes.slice(at, at + GROUP_FILES));
    if (this.parts.durability === "synced") await this.syncFolders();
    for (const path of this.folders.finish(remodedFolders)) this.kept.push({ path, reason: "unwritable" });
    const now = Date.now();
    for (const state of this.written.values()) state.racy = isRacy(state, now);
    return { kept: this.kept.sort(byPath), written: this.written };
  }

  private delete(change: TreeChange): SkipReason | undefined {
    if (!this.folders.leadTo(change.path)) return undefined;
    this.removeTemporary(change.path);
    const found = this.inspect(change);
    if (found === "nothing" || found === "folder" || found === "after") return undefined;
    if (found !== "before") return found;
    unlinkSync(this.locate(change.path));
    this.folders.changed.add(splitPath(change.path).folder);
    return undefined;
  }

  private async write(group: Write[]): Promise<void> {
    const staged: Write[] = [];
    const descriptors: number[] = [];
    try {
      for (const change of group) {
        await this.pace();
        const bytes = await this.parts.objects.readBlob(change.after.id);
        staged.push(change);
        if (!this.attempt(change.path, () => this.stage(change, bytes, descriptors))) staged.pop();
      }
      if (this.parts.durability === "synced") await syncAll(descriptors);
      for (const descriptor of descriptors.splice(0)) closeSync(descriptor);
      for (const change of staged) {
        await this.pace();
        this.attempt(change.path, () => this.replace(change));
      }
    } finally {
      for (const descriptor of descriptors) closeSync(descriptor);
      for (const { path } of group) {
        if (!this.written.has(path) && this.folders.leadTo(path)) this.removeTemporary(path);
      }
    }
  }

  /** Writes the new contents beside the path. The file stays open, in `descriptors`, so that it can be synced. */
  private stage({ path, after }: Write, bytes: Buffer, descriptors: number[]): SkipReason | undefined {
    if (!this.folders.makeWayTo(path)) return "blocked";
    this.removeTemporary(path);
    const temporary = this.locate(temporaryPathFor(path));
    if (after.mode === "symlink") {
      symlinkSync(bytes, temporary);
      return undefined;
    }
    const restricted = this.plan.modes[path];
    const descriptor = openSync(temporary, "wx", restricted ?? (after.mode === "executable" ? 0o777 : 0o666));
    descriptors.push(descriptor);
    const created = fstatSync(descriptor).mode & 0o777;
    const mode = restricted ?? publicMode(after, created, statsOf(this.locate(path))?.mode);
    if (mode !== created) fchmodSync(descriptor, mode);
    writeFileSync(descriptor, bytes);
    return undefined;
  }

  private replace(change: Write): SkipReason | undefined {
    const { path, before, after } = change;
    if (!this.folders.leadTo(path)) return "blocked";
    const found = this.inspect(change);
    if (found === "after") return undefined;
    if (found === "folder" && !this.folders.removeHollow(path)) return "blocked";
    if (found === "nothing" && before) return "changed";
    if (found !== "before" && found !== "nothing" && found !== "folder") return found;
    const location = this.locate(path);
    renameSync(this.locate(temporaryPathFor(path)), location);
    this.folders.changed.add(splitPath(path).folder);
    this.written.set(path, stateOf(after.id, lstatSync(location), true));
    return undefined;
  }

  /** What is at the path this instant, by its bytes: no stamp is trusted here. */
  private inspect({ path, before, after }: TreeChange): Found {
    const location = this.locate(path);
    const stats = lstatSync(location, { throwIfNoEntry: false });
    if (!stats) return "nothing";
    if (stats.isDirectory()) return "folder";
    const reading = readEntry(location, this.parts.maxFileBytes);
    if (typeof reading === "string") return reading === "vanished" ? "changed" : reading;
    const id = blobId(reading.bytes);
    if (!sameStamp(reading.stats, lstatSync(location))) return "changed";
    const mode = treeModeOf(reading.stats.mode);
    const sameMode = mode === "symlink" || privateMode(reading.stats.mode) === this.plan.modes[path];
    if (id === after?.id && mode === after.mode && sameMode) return "after";
    const holds = (version?: FileVersion): boolean =>
      id === version?.id && (mode === "symlink") === (version.mode === "symlink");
    return holds(before) || holds(after) ? "before" : "changed";
  }

  /** Keeps the path when the step gives a reason or fails for it. Faults of the whole disk end the checkout. */
  private attempt(path: string, step: () => SkipReason | undefined): boolean {
    let reason: SkipReason | undefined;
    try {
      reason = step();
    } catch (error) {
      const code = systemCode(error);
      if (code === undefined || fatalCodes.has(code)) throw error;
      reason = "unwritable";
    }
    if (reason) this.kept.push({ path, reason });
    return reason === undefined;
  }

  private removeTemporary(path: string): void {
    const temporary = this.locate(temporaryPathFor(path));
    if (statsOf(temporary)) unlinkSync(temporary);
  }

  private async syncFolders(): Promise<void> {
    if (process.platform === "win32") return;
    const folders = [...this.folders.changed];
    for (let at = 0; at < folders.length; at += GROUP_FILES) {
      // Some file systems cannot sync a folder, and the files' bytes are safe without it.
      await Promise.allSettled(
        folders.slice(at, at + GROUP_FILES).map(async (folder) => {
          const descriptor = openSync(this.locate(folder), "r");
          await syncAll([descriptor]).finally(() => closeSync(descriptor));
        }),
      );
    }
  }

  private locate(path: string): string | Buffer {
    return locate(this.parts.root, path);
  }
}

type Write = TreeChange & { after: FileVersion };

/** `before`: bytes that the store has, and that may go. `after`: just what the plan would put there. */
type Found = "nothing" | "folder" | "before" | "after" | SkipReason;

/** Files that are synced at once, so that the file system commits them together. */
const GROUP_FILES = 64;

const fatalCodes = new Set(["ENOSPC", "EDQUOT", "EFBIG", "EIO", "EMFILE", "ENFILE", "ENOMEM"]);

/** A file that was not private keeps the permissions that it has, or gets those of a new file, readable by all. */
function publicMode(version: FileVersion, created: number, existing: number | undefined): number {
  const keepable = existing !== undefined && treeModeOf(existing) === version.mode && isRegular(existing);
  if (keepable && privateMode(existing) === undefined) return existing & 0o777;
  return created | READABLE_BY_OTHERS | (version.mode === "executable" ? 0o111 : 0);
}

function isRegular(mode: number): boolean {
  return (mode & 0o170000) === 0o100000;
}

/** No descriptor is still in use when this ends, also when it fails. */
async function syncAll(descriptors: number[]): Promise<void> {
  const outcomes = await Promise.allSettled(descriptors.map((descriptor) => promisify(fsync)(descriptor)));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
