import { Queue } from "../base/queue.ts";
import { isPackingDue, packRecent } from "../store/packing.ts";
import type { Workspace } from "./workspace.ts";

/** How long after a record the store is looked at. No timer runs while nothing is recorded. */
const PACKING_DELAY_MS = 5000;

export function upkeepOf(workspace: Workspace): Upkeep {
  return workspace.state(createUpkeep);
}

function createUpkeep(workspace: Workspace): Upkeep {
  return new Upkeep(workspace);
}

/** Packs in the background, and makes way for the work that needs the store's files to stay put. */
class Upkeep {
  readonly lasting = true;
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

  /** Runs `work` while nothing else at all does, so that no object is between being put and being logged. */
  alone<Value>(work: () => Promise<Value>): Promise<Value> {
    const { activity, turns, history } = this.workspace;
    const refuseTurns = (): void => {
      turns.requireFolderFree();
      for (const thread of history.threads()) turns.requireThreadFree(thread);
    };
    refuseTurns();
    this.#packing?.abort();
    return activity.alone(() => {
      // Another agent's turn may have begun meanwhile, and is no work that can be waited for.
      refuseTurns();
      this.#failed = false;
      return this.workspace.queue.run(work);
    });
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
