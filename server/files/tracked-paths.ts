import { foldCase } from "../base/gitignore.ts";
import type { RepositoryRules } from "./ignore-source.ts";
import { foldersAbove } from "./paths.ts";

/** Git's index has a path as an `entry` of its own, or has entries `inside` it. */
export type Tracking = "entry" | "inside";

export async function trackedPathsOf(rules: RepositoryRules): Promise<TrackedPaths> {
  const tracked = indexed.get(rules) ?? new TrackedPaths(await rules.tracked(), rules);
  indexed.set(rules, tracked);
  return tracked;
}

const indexed = new WeakMap<RepositoryRules, TrackedPaths>();

class TrackedPaths {
  readonly #fold: (path: string) => string;
  readonly #entries: Set<string>;
  readonly #folders = new Set<string>();

  constructor(paths: readonly string[], { ignoreCase }: RepositoryRules) {
    this.#fold = ignoreCase ? foldCase : (path) => path;
    this.#entries = new Set(paths.map(this.#fold));
    for (const path of this.#entries) {
      for (const folder of foldersAbove(path)) {
        if (this.#folders.has(folder)) break;
        this.#folders.add(folder);
      }
    }
  }

  trackingOf(path: string): Tracking | undefined {
    const folded = this.#fold(path);
    if (this.#entries.has(folded)) return "entry";
    return this.#folders.has(folded) ? "inside" : undefined;
  }
}
