import { appendFileSync, createReadStream, existsSync, mkdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Pace, pacer } from "../base/pace.ts";
import { messageOf, systemCode } from "../protocol/errors.ts";
import { PRIVATE_DIRECTORY, PRIVATE_FILE } from "../store/durable.ts";
import { blobId, type ObjectStore } from "../store/objects.ts";
import type { IgnoreFiles } from "./ignore-files.ts";
import type { Inventory } from "./inventory.ts";
import { locate } from "./paths.ts";
import {
  CLOCK_TICK_MS,
  type FileState,
  isRacy,
  readEntry,
  sameStamp,
  type Stamp,
  vouchesFor,
} from "./read-file.ts";

interface StatCacheOptions {
  root: string;
  objects: ObjectStore;
  /** Without one, nothing outlives the process. */
  file: string | undefined;
  /** They are saved and cleared along with the states. */
  ignoreFiles: IgnoreFiles;
  /** All that is worth keeping, for when the file has grown too long. Undefined in the middle of a scan. */
  current(): Inventory | undefined;
}

/**
 * File contents that are known without a scan having read them: from an earlier host, or from a checkout.
 * Its file has a line for each state, the last for a path counts, and a line that is torn is passed over.
 */
export class StatCache {
  #known = new Map<string, FileState>();
  #unsaved = new Map<string, FileState>();
  #lines = 0;
  #timer: NodeJS.Timeout | undefined;
  #saving: Promise<void> = Promise.resolve();

  constructor(private readonly options: StatCacheOptions) {}

  async load(): Promise<void> {
    const { file } = this.options;
    if (file === undefined) return;
    let rest = "";
    try {
      for await (const chunk of createReadStream(file, { encoding: "utf8", highWaterMark: 1 << 18 })) {
        const lines = (rest + String(chunk)).split("\n");
        rest = lines.pop() ?? "";
        this.#lines += lines.length;
        for (const line of lines) this.#readLine(line);
      }
    } catch (error) {
      if (systemCode(error) !== "ENOENT") console.error(`The stat cache cannot be read: ${messageOf(error)}`);
    }
  }

  /** The state that a file with this stamp is sure to have, if its contents are still in the store. */
  lookup(path: string, stamp: Stamp): FileState | undefined {
    const state = this.#known.get(path);
    return state && vouchesFor(state, stamp) && this.options.objects.has(state.id) ? state : undefined;
  }

  knows(path: string): boolean {
    return this.#known.has(path);
  }

  /** Offers a state to the next scan. */
  offer(path: string, state: FileState): void {
    this.#known.set(path, state);
  }

  withdraw(path: string): void {
    this.#known.delete(path);
  }

  /** A scan has ended, and took what it could use. */
  release(): void {
    this.#known = new Map();
  }

  /** Saves a state soon. Its contents must have been put. */
  record(path: string, state: FileState): void {
    this.#unsaved.set(path, state);
    this.#timer ??= setTimeout(() => void this.save(), SAVE_DELAY_MS).unref();
  }

  /** It never fails, since a cache that is behind costs only time. */
  save(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#saving = this.#saving
      .then(() => this.#write())
      .catch((error: unknown) => console.error(`The stat cache cannot be saved: ${messageOf(error)}`));
    return this.#saving;
  }

  /** Gives the files that were just written one tick to age, and saves. */
  async close(): Promise<void> {
    await this.save();
    if (this.#unsaved.size === 0) return;
    await delay(CLOCK_TICK_MS + 1);
    await this.save();
    clearTimeout(this.#timer);
  }

  async clear(): Promise<void> {
    this.#unsaved.clear();
    this.release();
    await this.save();
    this.options.ignoreFiles.clear();
    if (this.options.file !== undefined) rmSync(this.options.file, { force: true });
    this.#lines = 0;
  }

  async #write(): Promise<void> {
    const { file, ignoreFiles } = this.options;
    const states = this.#unsaved;
    this.#unsaved = new Map();
    const pace = pacer();
    for (const [path, state] of states) {
      await pace();
      if (state.racy) this.#settle(path, state);
    }
    if (file === undefined) return;
    // Not recursive: a store that was deleted must stay so.
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: PRIVATE_DIRECTORY });
    ignoreFiles.save();
    if (states.size > 0) await this.#append(file, states, pace);
  }

  async #append(file: string, states: Map<string, FileState>, pace: Pace): Promise<void> {
    const current = this.#known.size === 0 ? this.options.current() : undefined;
    const overgrown = current && this.#lines + states.size > 2 * current.fileCount + SPARE_LINES;
    const worthKeeping = overgrown ? [...current.files()] : states;
    // No line may name an object that a power cut could still take away.
    await this.options.objects.flush();
    if (overgrown) {
      rmSync(file, { force: true });
      this.#lines = 0;
    }
    let lines: string[] = [];
    const writeLines = (): void => {
      // The first line break ends a line that a crash tore.
      appendFileSync(file, `\n${lines.join("\n")}\n`, { mode: PRIVATE_FILE });
      this.#lines += lines.length + 1;
      lines = [];
    };
    for (const [path, { id, mode, size, mtimeMs, ctimeMs, ino, racy }] of worthKeeping) {
      if (!racy) lines.push(JSON.stringify([path, id, mode, size, mtimeMs, ctimeMs, ino]));
      if (lines.length >= LINES_PER_WRITE) writeLines();
      await pace();
    }
    writeLines();
  }

  /** Reads a racy file once more when it has aged, so that later scans and hosts can trust its stamp. */
  #settle(path: string, state: FileState): void {
    if (isRacy(state, Date.now())) {
      if (state.ctimeMs <= Date.now()) this.record(path, state);
      return;
    }
    const reading = readEntry(locate(this.options.root, path), state.size);
    if (typeof reading === "string" || !sameStamp(state, reading.stats)) return;
    state.racy = reading.racy || blobId(reading.bytes) !== state.id;
  }

  #readLine(line: string): void {
    if (!line.endsWith("]")) return;
    try {
      const [path, id, mode, size, mtimeMs, ctimeMs, ino]: Line = JSON.parse(line);
      if (!/^[0-9a-f]{40}$/.test(id)) return;
      this.#known.set(path, { id, mode, size, mtimeMs, ctimeMs, ino, racy: false });
    } catch {
      // A damaged line costs one read.
    }
  }
}

type Line = [
  path: string,
  id: string,
  mode: number,
  size: number,
  mtimeMs: number,
  ctimeMs: number,
  ino: number,
];

/** Long enough for a file that was just written to stop being racy. */
const SAVE_DELAY_MS = 3 * CLOCK_TICK_MS;
const SPARE_LINES = 1000;
const LINES_PER_WRITE = 2000;
