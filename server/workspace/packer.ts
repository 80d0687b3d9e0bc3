import { Queue } from "../base/queue.ts";
import { isPackingDue, packRecent } from "../store/packing.ts";
import type { Workspace } from "./workspace.ts";

/** How long after a record the store is looked at. No timer runs while nothing is recorded. */
const PACKING_DELAY_MS = 5000;

/** Packs in the background, and makes way for the work that needs the store's files to stay put. */
export class Packer {
  readonly #queue = new Queue();
  #timer: NodeJS.Timeout | undefined;
  #packing: AbortController | undefined;
  /** Packing that failed would fail again, so it waits for a repair or the next host. */
  #failed = false;

  constructor(private readonly workspace: Workspace) {}

  packSoon(): void {
    if (this.#timer || this.#failed) return;
    this.#timer = setTimeout(() => {
      this.#timer = undefined;
      if (this.#packing) this.packSoon();
      else this.workspace.inBackground("Packing", () => this.#pack());
    }, PACKING_DELAY_MS).unref();
  }

  /** Runs `work` while nothing else packs, verifies or repairs. Captures go on. */
  withoutPacking<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#packing?.abort();
    return this.#queue.run(work);
  }

  /** Stops the packing that is under way, and gives one that failed another chance. */
  reset(): void {
    this.#packing?.abort();
    this.#failed = false;
  }

  close(): void {
    clearTimeout(this.#timer);
  }

  async #pack(): Promise<void> {
    const { objects, activity } = this.workspace;
    const packing = new AbortController();
    const abort = (): void => packing.abort();
    activity.stopping.addEventListener("abort", abort);
    this.#packing = packing;
    try {
      await this.#queue.run(async () => {
        if (!activity.stopping.aborted && (await isPackingDue(objects)))
          await packRecent(objects, packing.signal);
      });
    } catch (error) {
      if (packing.signal.aborted) return this.packSoon();
      this.#failed = true;
      throw error;
    } finally {
      this.#packing = undefined;
      activity.stopping.removeEventListener("abort", abort);
    }
  }
}
