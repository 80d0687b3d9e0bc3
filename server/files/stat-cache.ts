import { appendFileSync, createReadStream, existsSync, mkdirSync, rmSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Pace, pacer } from "../base/pace.ts";
import { messageOf, systemCode } from "../protocol/errors.ts";
import { PRIVATE_DIRECTORY, PRIVATE_FILE } from "../store/durable.ts";
import { blobId, type ObjectStore } from "../store/objects.ts";
import type { Baseline } from "./baseline.ts";
import { decodeBaseline, encodeBaseline } from "./baseline.ts";
import type { IgnoreFiles } from "./ignore-files.ts";
import { locate } from "./paths.ts";
import {
  CLOCK_TICK_MS,
  type FileState,
  isRacy,
  readEntry,
  type Stamp,
  sameStamp,
  vouchesFor,
} from "./read-file.ts";

interface StatCacheOptions {
  root: string;
  objects: ObjectStore;
  /** Without one, nothing outlives the process. */
  file: string | undefined;
  /** They are saved and cleared along with the states. */
  ignoreFiles: IgnoreFiles;
}

/**
 * File contents that are known without a scan having read them: from an earlier host, or from a checkout.
 * One file holds a baseline. Another has a line for each later state: the last for a path counts, and a line that is torn is passed over.
 */
export class StatCache {
  #known = new Map<string, FileState>();
  #unsaved = new Map<string, FileState>();
  #lines = 0;
  #loadedBaseline: Baseline | undefined;
  #unsavedBaseline: Baseline | undefined;
  #timer: NodeJS.Timeout | undefined;
  #saving: Promise<void> = Promise.resolve();

  constructor(private readonly options: StatCacheOptions) {}

  async load(): Promise<void> {
    const { file } = this.options;
    if (file === undefined) return;
    this.#loadedBaseline = await readFile(`${file}-baseline`)
      .then(decodeBaseline)
      .catch(() => undefined);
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

  /** The earlier host's, once. */
  takeBaseline(): Baseline | undefined {
    const baseline = this.#loadedBaseline;
    this.#loadedBaseline = undefined;
    return baseline;
  }

  /** Whether a new baseline would be quicker to load. */
  get isLong(): boolean {
    return this.#lines > MAX_LINES;
  }

  /** Saves a baseline soon, in place of all that was recorded before it. */
  startFrom(baseline: Baseline): void {
    for (const [path, { racy }] of this.#unsaved) if (!racy) this.#unsaved.delete(path);
    this.#unsavedBaseline = baseline;
    this.#lines = 0;
    this.#saveSoon();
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
    this.#saveSoon();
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
    this.#loadedBaseline = this.#unsavedBaseline = undefined;
    this.release();
    await this.save();
    this.options.ignoreFiles.clear();
    const { file } = this.options;
    if (file !== undefined) for (const path of [file, `${file}-baseline`]) rmSync(path, { force: true });
    this.#lines = 0;
  }

  #saveSoon(): void {
    this.#timer ??= setTimeout(() => void this.save(), SAVE_DELAY_MS).unref();
  }

  async #write(): Promise<void> {
    const { file, ignoreFiles } = this.options;
    const [states, baseline] = [this.#unsaved, this.#unsavedBaseline];
    this.#unsaved = new Map();
    this.#unsavedBaseline = undefined;
    const pace = pacer();
    for (const [path, state] of states) {
      await pace();
      if (state.racy) this.#settle(path, state);
    }
    if (file === undefined) return;
    // Not recursive: a store that was deleted must stay so.
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { mode: PRIVATE_DIRECTORY });
    ignoreFiles.save();
    if (states.size === 0 && !baseline) return;
    // Nothing here may name an object that a power cut could still take away.
    await this.options.objects.flush();
    if (baseline) {
      await writeFile(`${file}-baseline`, encodeBaseline(baseline), { mode: PRIVATE_FILE });
      rmSync(file, { force: true });
    }
    await this.#append(file, states, pace);
  }

  async #append(file: string, states: Map<string, FileState>, pace: Pace): Promise<void> {
    let lines: string[] = [];
    const writeLines = (): void => {
      // The first line break ends a line that a crash tore.
      appendFileSync(file, `\n${lines.join("\n")}\n`, { mode: PRIVATE_FILE });
      this.#lines += lines.length + 1;
      lines = [];
    };
    for (const [path, { id, mode, size, mtimeMs, ctimeMs, ino, racy }] of states) {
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
const MAX_LINES = 5000;
const LINES_PER_WRITE = 2000;
