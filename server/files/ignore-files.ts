import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { PRIVATE_FILE } from "../store/durable.ts";
import { locate } from "./paths.ts";
import { isRacy, readEntry, type Stamp, sameStamp, stampOf, statsOf } from "./read-file.ts";

/**
 * The contents of a directory's ignore files, each read once per change. They are kept apart from the store,
 * since an ignore file can itself be ignored.
 */
export class IgnoreFiles {
  #known: Map<string, Known> | undefined;
  #unsaved = false;

  /** With a `cacheFile` they outlive the process. */
  constructor(
    private readonly root: string,
    private readonly cacheFile: string | undefined,
  ) {}

  /** Undefined when the file cannot be read, which git takes for no rules as well. */
  read(path: string): Buffer | undefined {
    const files = (this.#known ??= this.#load());
    const location = locate(this.root, path);
    const [known, stats] = [files.get(path), statsOf(location)];
    if (known && stats && !known.racy && sameStamp(known.stamp, stats)) return known.bytes;
    const reading = readEntry(location, MAX_BYTES);
    if (typeof reading === "string") {
      files.delete(path);
      return undefined;
    }
    files.set(path, { stamp: stampOf(reading.stats), racy: reading.racy, bytes: reading.bytes });
    this.#unsaved = true;
    return reading.bytes;
  }

  save(): void {
    if (!this.#unsaved || this.cacheFile === undefined) return;
    const files = this.#known ?? new Map<string, Known>();
    for (const [path, { racy, stamp }] of files) {
      if (!statsOf(locate(this.root, path))) files.delete(path);
      else if (racy && !isRacy(stamp, Date.now())) this.read(path);
    }
    const settled = [...files].filter(([, { racy }]) => !racy);
    const rows = settled.map(([path, { stamp, bytes }]): Row => [path, stamp, bytes.toString("base64")]);
    writeFileSync(this.cacheFile, JSON.stringify(rows), { mode: PRIVATE_FILE });
    this.#unsaved = settled.length < files.size;
  }

  clear(): void {
    this.#known = new Map();
    if (this.cacheFile !== undefined) rmSync(this.cacheFile, { force: true });
  }

  #load(): Map<string, Known> {
    try {
      const rows: Row[] =
        this.cacheFile === undefined ? [] : JSON.parse(readFileSync(this.cacheFile, "utf8"));
      return new Map(
        rows.map(([path, stamp, text]) => [
          path,
          { stamp: stampOf(stamp), racy: false, bytes: Buffer.from(text, "base64") },
        ]),
      );
    } catch {
      // A cache that is missing or torn costs one read of each file.
      return new Map();
    }
  }
}

interface Known {
  stamp: Stamp;
  racy: boolean;
  bytes: Buffer;
}

type Row = [path: string, stamp: Stamp, base64: string];

/** Git passes over a larger one as well. */
const MAX_BYTES = 100 * 1024 * 1024;
