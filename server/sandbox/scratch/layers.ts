import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { filesUnder } from "../../files/listing.ts";
import { readEntry } from "../../files/read-file.ts";
import { systemPath } from "../../protocol/path-bytes.ts";
import type { SkippedPath } from "../../protocol/snapshot.ts";
import { hasRealParent } from "../paths.ts";
import { removeTree } from "../../store/remove-tree.ts";
import { moveInto } from "./move.ts";

/** Where a fork's things are while it runs. All are real paths. */
export interface ForkPaths {
  /** The user's folder, which the fork must not reach. */
  workspace: string;
  /** The scratch files. */
  root: string;
  /** A directory of the fork's own, for whatever has to outlast one command. */
  layer: string;
  /** Mirrors the workspace, and holds what commands wrote over borrowed dependencies. */
  overlay: string;
}

/** The folder of a layer that mirrors the scratch files. */
export const KEPT = "left-out";

/** Each fork's own directory, for what no capture holds: its left-out files, its installs and its temporary files. */
export class Layers {
  constructor(private readonly directory: string) {}

  of(thread: string): string {
    return join(this.directory, thread);
  }

  has(thread: string): boolean {
    return existsSync(this.of(thread));
  }

  /** Where the thread's left-out files are between turns. */
  keptDirectory(thread: string): string {
    return join(this.of(thread), KEPT);
  }

  overlayDirectory(thread: string): string {
    return join(this.of(thread), "overlay");
  }

  /** Puts the thread's left-out files back among its captured ones. */
  async moveBack(thread: string, root: string): Promise<void> {
    await mkdir(this.of(thread), { recursive: true });
    await moveInto(this.keptDirectory(thread), root);
    // What remains has lost its path to a captured file.
    await removeTree(this.keptDirectory(thread));
  }

  list(thread: string, paths: SkippedPath[]): Promise<void> {
    return writeFile(join(this.of(thread), "left-out.json"), JSON.stringify(paths));
  }

  async listed(thread: string): Promise<SkippedPath[]> {
    try {
      return JSON.parse(await readFile(join(this.of(thread), "left-out.json"), "utf8"));
    } catch {
      return [];
    }
  }

  threads(): Promise<string[]> {
    return readdir(this.directory).catch(() => []);
  }

  async erase(path: string): Promise<void> {
    for (const thread of await this.threads()) {
      const copies = [this.keptDirectory(thread), this.overlayDirectory(thread)].map((folder) =>
        join(folder, path),
      );
      // A link that a fork made on the way there could lead anywhere.
      for (const copy of copies.filter(hasRealParent)) await removeTree(copy);
    }
  }

  /** Rewrites each file of every layer for which `change` gives other bytes. */
  async changeFiles(change: (bytes: Buffer) => Buffer, maxFileBytes: number): Promise<void> {
    for (const path of filesUnder(this.directory)) {
      await setImmediate();
      const reading = readEntry(systemPath(path), maxFileBytes);
      if (typeof reading === "string") continue;
      const changed = change(reading.bytes);
      if (changed === reading.bytes) continue;
      // It may be read-only, or a hard link to a file elsewhere.
      await rm(systemPath(path));
      await writeFile(systemPath(path), changed, { mode: reading.stats.mode });
    }
  }

  remove(thread: string): Promise<void> {
    return removeTree(this.of(thread));
  }
}
