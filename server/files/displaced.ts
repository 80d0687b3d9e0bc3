import { linkSync, lstatSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { isDiskFull } from "../protocol/errors.ts";
import { PRIVATE_DIRECTORY } from "../store/durable.ts";
import { locate } from "./paths.ts";
import { removeTree } from "../store/remove-tree.ts";
import { temporaryPathFor } from "./staging.ts";

/**
 * The files that a checkout has replaced or deleted, each under a second name until the checkout is settled.
 * The store has their bytes. These links let a rollback put them back by rename, on a disk with no room left.
 */
export class Displaced {
  readonly #folder: string;
  readonly #links = new Map<string, string>();

  constructor(private readonly root: string) {
    this.#folder = join(root, temporaryPathFor("."));
  }

  /** It throws only on a full disk. Where there are no hard links, a rollback writes from the store. */
  keep(path: string): void {
    const [location, link] = [locate(this.root, path), join(this.#folder, String(this.#links.size))];
    try {
      if (!lstatSync(location).isFile()) return;
      if (this.#links.size === 0) mkdirSync(this.#folder, { recursive: true, mode: PRIVATE_DIRECTORY });
      linkSync(location, link);
      this.#links.set(path, link);
    } catch (error) {
      if (isDiskFull(error)) throw error;
    }
  }

  /** Where the file is that was at `path`. It is given out once. */
  take(path: string): string | undefined {
    const link = this.#links.get(path);
    this.#links.delete(path);
    return link;
  }

  /** Also removes what a killed host left. */
  clear(): Promise<void> {
    this.#links.clear();
    return removeTree(this.#folder);
  }
}
