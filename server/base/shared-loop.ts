/** A loop whose steps are shared out over all cores. */
import * as crypto from "node:crypto";
import { EventEmitter, once } from "node:events";
import * as fs from "node:fs";
import { availableParallelism } from "node:os";
import { setTimeout as delay } from "node:timers/promises";
import { type MessagePort, Worker } from "node:worker_threads";
import { pacer } from "./pace.ts";

export interface Modules {
  fs: typeof fs;
  crypto: typeof crypto;
}

/**
 * Makes the loop's step. It runs in each thread from its source text, so it can use nothing but its parameters.
 * It must not throw, and leaves its results in shared memory.
 */
export type Task<Job> = (modules: Modules, job: Job) => (index: number) => void;

const STEPS_AT_ONCE = 32;
/** This many steps are worth the start of a thread. */
export const STEPS_FOR_A_THREAD = 2000;
/** Each takes about 10 MB, and the file system's own locks leave little to gain from more. */
const MAX_THREADS = 8;
/** Slow steps mostly wait for the disk, which serves several at once. */
const WAITING_THREADS_PER_CORE = 3;
const PROGRESS_MS = 20;
const IDLE_MS = 120_000;
const [NEXT, DONE] = [0, 1];

export class SharedLoop<Job> {
  readonly #counters = new Int32Array(new SharedArrayBuffer(2 * Int32Array.BYTES_PER_ELEMENT));
  readonly #events = new EventEmitter();
  #workers: Worker[] = [];
  #failure: Error | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(
    private readonly task: Task<Job>,
    private readonly job: Job,
    private readonly length: number,
    /** This thread takes part in `quick` steps, so that a short loop starts no other. It would hang on `slow` ones. */
    private readonly steps: "quick" | "slow" = "quick",
  ) {}

  /** Runs every step once. Calls must not overlap. */
  async run(signal?: AbortSignal, onProgress?: (done: number) => void): Promise<void> {
    const { length } = this;
    const counters = this.#counters;
    clearTimeout(this.#idle);
    Atomics.store(counters, DONE, 0);
    Atomics.store(counters, NEXT, 0);
    for (const worker of this.#startWorkers()) {
      worker.ref();
      worker.postMessage(null);
    }
    if (this.steps === "quick") await this.#takePart(signal, onProgress);
    while (!signal?.aborted && !this.#failure && Atomics.load(counters, NEXT) < length) {
      onProgress?.(Atomics.load(counters, DONE));
      await delay(PROGRESS_MS);
    }
    const begun = Math.min(Atomics.exchange(counters, NEXT, length), length);
    while (!this.#failure && Atomics.load(counters, DONE) < begun) await once(this.#events, "rested");
    if (this.#failure) throw this.#failure;
    for (const worker of this.#workers) worker.unref();
    this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
    signal?.throwIfAborted();
  }

  /** Ends the threads. The next run starts new ones. */
  stop(): void {
    clearTimeout(this.#idle);
    for (const worker of this.#workers.splice(0)) void worker.terminate();
    this.#failure = undefined;
  }

  async #takePart(signal?: AbortSignal, onProgress?: (done: number) => void): Promise<void> {
    const [counters, length] = [this.#counters, this.length];
    const [step, pace] = [this.task({ fs, crypto }, this.job), pacer()];
    for (let from; !signal?.aborted && (from = Atomics.add(counters, NEXT, STEPS_AT_ONCE)) < length; ) {
      const to = Math.min(from + STEPS_AT_ONCE, length);
      for (let index = from; index < to; index++) {
        step(index);
        const pause = pace();
        if (pause) await pause;
      }
      const done = Atomics.add(counters, DONE, to - from);
      onProgress?.(done);
    }
  }

  #startWorkers(): Worker[] {
    const { job, length } = this;
    const worthStarting = Math.min(MAX_THREADS, Math.floor(length / STEPS_FOR_A_THREAD) + 1);
    const cores = availableParallelism();
    const wanted =
      this.steps === "quick"
        ? Math.min(cores, worthStarting) - 1
        : Math.min(WAITING_THREADS_PER_CORE * cores, worthStarting);
    while (this.#workers.length < wanted) {
      const source = `(${serve.toString()})(require, ${this.task.toString()})`;
      const workerData: Shared<Job> = { job, length, counters: this.#counters, stepsAtOnce: STEPS_AT_ONCE };
      const worker = new Worker(source, {
        eval: true,
        execArgv: [],
        workerData,
        resourceLimits: { maxYoungGenerationSizeMb: 2 },
      });
      worker.on("message", () => this.#events.emit("rested"));
      worker.on("error", (error) => {
        this.#failure = error;
        this.#events.emit("rested");
      });
      this.#workers.push(worker);
    }
    return this.#workers;
  }
}

interface Shared<Job> {
  job: Job;
  length: number;
  counters: Int32Array;
  stepsAtOnce: number;
}

/** It runs in the thread too. */
function serve<Job>(load: NodeJS.Require, task: Task<Job>): void {
  const { parentPort, workerData } = load("node:worker_threads") as {
    parentPort: MessagePort;
    workerData: Shared<Job>;
  };
  const { job, length, counters, stepsAtOnce } = workerData;
  const step = task({ fs: load("node:fs"), crypto: load("node:crypto") }, job);
  parentPort.on("message", () => {
    for (let from; (from = Atomics.add(counters, 0, stepsAtOnce)) < length; ) {
      const to = Math.min(from + stepsAtOnce, length);
      for (let index = from; index < to; index++) step(index);
      Atomics.add(counters, 1, to - from);
    }
    parentPort.postMessage(null);
  });
}

export function sharedBytes(length: number): Uint8Array {
  return new Uint8Array(new SharedArrayBuffer(length));
}

export function sharedNumbers(length: number): Float64Array {
  return new Float64Array(new SharedArrayBuffer(length * Float64Array.BYTES_PER_ELEMENT));
}
