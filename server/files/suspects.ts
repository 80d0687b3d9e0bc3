import { Folder, type Inventory } from "./inventory.ts";
import type { IgnoreSource } from "./ignore-source.ts";
import { childPath, locate } from "./paths.ts";
import { sameStamp, statsOf } from "./read-file.ts";

/** How many files each snapshot checks with no event to point at them. It costs about a millisecond. */
const PATROL_FILES = 256;

/** Finds the changes that no event reports. */
export class Suspects {
  private patrol: ReturnType<Inventory["files"]>;

  constructor(
    private readonly root: string,
    private readonly rules: IgnoreSource,
    private readonly inventory: Inventory,
  ) {
    this.patrol = inventory.files();
  }

  async find(): Promise<string[]> {
    const unwatchable = [...this.inventory.unwatchable].filter((path) => this.hasChanged(path));
    return [...unwatchable, ...this.patrolled(), ...(await this.ruledAnew())];
  }

  /**
   * A write through `mmap`, or through a hard link made elsewhere, raises no event in the file's folder. So
   * all files are checked in turn: those of a small directory every time.
   */
  private patrolled(): string[] {
    const changed: string[] = [];
    for (let left = Math.min(PATROL_FILES, this.inventory.fileCount); left > 0; left--) {
      let next = this.patrol.next();
      if (next.done) next = (this.patrol = this.inventory.files()).next();
      if (!next.done && this.hasChanged(next.value[0])) changed.push(next.value[0]);
    }
    return changed;
  }

  /** Git's index and its exclude files lie outside the watched folders. */
  private async ruledAnew(): Promise<string[]> {
    const paths: string[] = [];
    for (const folder of this.inventory.repositories) {
      if ((await this.rules.rulesFor(folder.path)) === folder.scope?.repository) continue;
      paths.push(childPath(folder.path, ".git"));
      collectMatched(folder, paths);
    }
    return paths;
  }

  private hasChanged(path: string): boolean {
    const state = this.inventory.fileAt(path);
    const stats = state && statsOf(locate(this.root, path));
    return !state || !stats || state.racy || !sameStamp(state, stats);
  }
}

function collectMatched(folder: Folder, paths: string[]): void {
  for (const name of folder.matched) paths.push(childPath(folder.path, name));
  for (const entry of folder.entries.values()) if (entry instanceof Folder) collectMatched(entry, paths);
}
