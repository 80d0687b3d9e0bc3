import { existsSync, readdirSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzip, gzip } from "node:zlib";
import { PRIVATE_DIRECTORY, PRIVATE_FILE, temporaryPath } from "./durable.ts";

/**
 * What was derived for some captures, on disk, so that a new host need not derive it from the start.
 * It is a cache: a checkpoint that cannot be read or written is only work to do again.
 */
export class Checkpoints<Entry> {
  readonly #saved: Set<string>;

  /** Checkpoints of another `edition` were derived by other rules or from other contents. */
  constructor(
    private readonly directory: string,
    private readonly edition: string,
  ) {
    this.#saved = new Set(existsSync(directory) ? readdirSync(directory) : []);
  }

  has(capture: string): boolean {
    return this.#saved.has(capture);
  }

  async load(capture: string): Promise<Map<string, Entry> | undefined> {
    const path = join(this.directory, capture);
    try {
      // Gzip's checksum catches a damaged file.
      const { edition, entries } = JSON.parse((await promisify(gunzip)(await readFile(path))).toString());
      if (edition === this.edition && entries) return new Map(entries);
    } catch {
      // It is derived again.
    }
    this.#saved.delete(capture);
    await rm(path, { force: true });
    return undefined;
  }

  async save(capture: string, entries: ReadonlyMap<string, Entry>): Promise<void> {
    const bytes = await promisify(gzip)(JSON.stringify({ edition: this.edition, entries: [...entries] }));
    const temporary = temporaryPath(this.directory);
    try {
      await mkdir(this.directory, { recursive: true, mode: PRIVATE_DIRECTORY });
      await writeFile(temporary, bytes, { mode: PRIVATE_FILE });
      await rename(temporary, join(this.directory, capture));
      this.#saved.add(capture);
    } catch {
      await rm(temporary, { force: true });
    }
  }
}
