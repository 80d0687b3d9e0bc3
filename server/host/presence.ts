import { closeSync, type FSWatcher, openSync, statSync, watch } from "node:fs";
import { basename, dirname } from "node:path";
import type { Workspace } from "../workspace/workspace.ts";

/** Notices when the folder, the store or the socket is removed, moved or replaced under a running host. */
export class Presence {
  readonly #identities = new Map<string, string | undefined>();
  readonly #watchers: FSWatcher[] = [];
  readonly #held: number[];

  constructor(
    { root, store }: Workspace,
    private readonly onGone: () => void,
  ) {
    const folders = [root, store.directory];
    // Inode numbers are reused at once, but not while the old folder is held open.
    this.#held = process.platform === "win32" ? [] : folders.map((path) => openSync(path, "r"));
    for (const path of folders) this.#include(path);
  }

  /** Without its socket a host would hold the lock and answer nobody. A named pipe cannot be removed. */
  includeSocket(path: string): void {
    if (process.platform !== "win32") this.#include(path);
  }

  intact(): boolean {
    return [...this.#identities].every(([path, identity]) => identityOf(path) === identity);
  }

  close(): void {
    for (const watcher of this.#watchers) watcher.close();
    for (const descriptor of this.#held) closeSync(descriptor);
  }

  #include(path: string): void {
    this.#identities.set(path, identityOf(path));
    try {
      const watcher = watch(dirname(path), (_, name) => {
        if (name === basename(path) && !this.intact()) this.onGone();
      });
      this.#watchers.push(watcher.on("error", () => watcher.close()));
    } catch {
      // Watching only lets the host leave sooner: each request checks too.
    }
  }
}

function identityOf(path: string): string | undefined {
  try {
    const { dev, ino } = statSync(path, { bigint: true });
    return `${dev}:${ino}`;
  } catch {
    return undefined;
  }
}
