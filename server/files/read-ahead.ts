import type * as FileSystem from "node:fs";
import { Worker } from "node:worker_threads";

/**
 * Has a thread bring files into the system's cache just before a scan reads them, so that the scan does not
 * wait for a cold disk between one file and the next. Nothing depends on it but speed.
 */
export class ReadAhead {
  readonly #scanned = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  readonly #worker: Worker;

  /** `paths` are in the scan's order, with "" for each file that it may not have to read. */
  constructor(root: string, paths: string[], maxBytes: number) {
    const job: Job = { root, paths: paths.join("\0"), maxBytes, scanned: this.#scanned, lead: LEAD_FILES };
    const source = `(${readAhead.toString()})(require("node:fs"), require("node:worker_threads").workerData)`;
    const resourceLimits = { maxYoungGenerationSizeMb: 2 };
    this.#worker = new Worker(source, { eval: true, execArgv: [], workerData: job, resourceLimits });
    this.#worker.on("error", (error) => console.error("Reading ahead failed:", error));
  }

  /** The scan has dealt with this many of the paths. */
  advance(count: number): void {
    Atomics.store(this.#scanned, 0, count);
  }

  async stop(): Promise<void> {
    await this.#worker.terminate();
  }
}

interface Job {
  root: string;
  paths: string;
  maxBytes: number;
  scanned: Int32Array;
  lead: number;
}

/** Further ahead, the files could be out of the cache again before their turn. */
const LEAD_FILES = 2000;

/** It runs in the thread, from its source text, so it can use nothing but its parameters. */
function readAhead(fs: typeof FileSystem, { root, paths, maxBytes, scanned, lead }: Job): void {
  const buffer = Buffer.allocUnsafe(256 * 1024);
  for (const [index, path] of paths.split("\0").entries()) {
    while (index > Atomics.load(scanned, 0) + lead) Atomics.wait(scanned, 0, Atomics.load(scanned, 0), 20);
    if (path === "" || index <= Atomics.load(scanned, 0)) continue;
    let descriptor: number | undefined;
    try {
      descriptor = fs.openSync(`${root}/${path}`, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
      const full = fs.readSync(descriptor, buffer, 0, buffer.length, null) === buffer.length;
      const rest = full ? fs.fstatSync(descriptor).size : 0;
      for (let at = buffer.length; at < rest && rest <= maxBytes; at += buffer.length)
        fs.readSync(descriptor, buffer);
    } catch {
      // The scan meets the same fault, and lists it.
    } finally {
      if (descriptor !== undefined) fs.closeSync(descriptor);
    }
  }
}
