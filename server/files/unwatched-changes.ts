import { pacer } from "../base/pace.ts";
import type { IgnoreSource } from "./ignore-scope.ts";
import { FolderNode, type Inventory } from "./inventory.ts";
import { childPath, locate } from "./paths.ts";
import { statsOf, vouchesFor } from "./read-file.ts";

/** Up to this many files are all checked by every snapshot, which takes about two milliseconds. */
const FEW_FILES = 500;

const RECHECK_FILES = 2000;
const RECHECK_DELAY_MS = 250;

/**
 * Finds the changes that no event reports. A write through `mmap`, or through a hard link made elsewhere, raises
 * none in the file's folder, and git's index and exclude files lie outside the watched folders.
 */
export class UnwatchedChanges {
  #rotation: ReturnType<Inventory["files"]>;
  readonly #caught = new Set<string>();
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly root: string,
    private readonly rules: IgnoreSource,
    private readonly inventory: Inventory,
  ) {
    this.#rotation = inventory.files();
  }

  async find(): Promise<string[]> {
    const { inventory } = this;
    const few = inventory.fileCount <= FEW_FILES;
    const candidates = [...inventory.unwatchable, ...this.#caught];
    this.#caught.clear();
    if (few) for (const [path] of inventory.files()) candidates.push(path);
    else this.#recheckSoon();
    return [
      ...candidates.filter((path) => hasChanged(this.root, this.inventory, path)),
      ...(await this.pathsUnderChangedRules()),
    ];
  }

  /** The files of a larger directory are checked in turn, some after each snapshot, when nobody waits for it. */
  #recheckSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#recheck(), RECHECK_DELAY_MS).unref();
  }

  async #recheck(): Promise<void> {
    const pace = pacer();
    for (let left = Math.min(RECHECK_FILES, this.inventory.fileCount); left > 0; left--) {
      let next = this.#rotation.next();
      if (next.done) next = (this.#rotation = this.inventory.files()).next();
      if (!next.done && hasChanged(this.root, this.inventory, next.value[0])) this.#caught.add(next.value[0]);
      await pace();
    }
  }

  async pathsUnderChangedRules(): Promise<string[]> {
    const paths: string[] = [];
    for (const folder of this.inventory.repositories) {
      if ((await this.rules.rulesFor(folder.path)) === folder.scope?.repository) continue;
      paths.push(childPath(folder.path, ".git"));
      collectMatched(folder, paths);
    }
    return paths;
  }
}

/** True also of whatever is no file of the inventory. */
export function hasChanged(root: string, inventory: Inventory, path: string): boolean {
  const state = inventory.fileAt(path);
  const stats = state && statsOf(locate(root, path));
  return !state || !stats || !vouchesFor(state, stats);
}

function collectMatched(folder: FolderNode, paths: string[]): void {
  for (const name of folder.matched) paths.push(childPath(folder.path, name));
  for (const entry of folder.entries.values()) if (entry instanceof FolderNode) collectMatched(entry, paths);
}
