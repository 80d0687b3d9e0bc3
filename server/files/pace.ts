import { setImmediate } from "node:timers/promises";

const SLICE_MS = 10;

/** File calls are several times faster when synchronous, so long runs of them pause to let the host answer. */
export class Pace {
  private resumed = performance.now();

  constructor(private readonly signal?: AbortSignal) {}

  get due(): boolean {
    return performance.now() - this.resumed >= SLICE_MS;
  }

  /** It throws once the work is cancelled. */
  async pause(): Promise<void> {
    await setImmediate(undefined, { signal: this.signal });
    this.resumed = performance.now();
  }
}
