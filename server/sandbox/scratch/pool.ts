import { randomBytes } from "node:crypto";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { countDifferences } from "../../files/differences.ts";
import { Failure, messageOf } from "../../protocol/errors.ts";
import { limitExceeded } from "../../protocol/limits.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import { Slot, type SlotOptions } from "./slot.ts";

const poolLimits = { inUse: 24, idle: 4, idleMs: 7 * 24 * 60 * 60_000 } as const;

/** A bounded set of directories, each of which is a few files away from the next capture that is asked for. */
export class Pool {
  /** The least recently used comes first. */
  #idle: Slot[] = [];
  #inUse = 0;

  constructor(
    private readonly directory: string,
    private readonly options: SlotOptions,
  ) {}

  /** Takes over the idle directories of earlier hosts. The others are returned in use, to be given back. */
  adopt(): Slot[] {
    mkdirSync(this.directory, { recursive: true });
    const slots = readdirSync(this.directory).map(
      (name) => new Slot(join(this.directory, name), this.options),
    );
    this.#idle = slots.filter(isReusable);
    const others = slots.filter((slot) => !this.#idle.includes(slot));
    this.#inUse += others.length;
    return others;
  }

  /** A directory that holds just the files of `target`. */
  async take(target: Snapshot): Promise<Slot> {
    if (this.#inUse >= poolLimits.inUse) {
      throw limitExceeded(
        "The number of scratch sandboxes in use",
        poolLimits.inUse,
        "Wait for a background turn to end.",
      );
    }
    this.#inUse++;
    try {
      const pooled = await this.#takeNearest(target);
      // A pooled directory is only a cache. Whatever is wrong with it, a new one has the last word.
      const reused = pooled && (await restored(pooled, target).catch(() => undefined));
      return reused ?? (await restored(new Slot(this.newPath(), this.options), target));
    } catch (error) {
      this.#inUse--;
      throw new Failure(
        "snapshot_restore_failed",
        `The capture's files could not be restored into a scratch sandbox. ${messageOf(error)}`,
        (error instanceof Failure && error.hint) ||
          "Check the free space and the permissions of the store's directory.",
      );
    }
  }

  /** The slot is in the pool at once. The promise is for the removal of those that are not kept. */
  giveBack(slot: Slot): Promise<void> {
    this.#inUse--;
    if (!isReusable(slot)) return slot.remove();
    this.#idle.push(slot);
    return this.shrinkTo(poolLimits.idle);
  }

  async shrinkTo(count: number): Promise<void> {
    for (const slot of this.#idle.splice(0, this.#idle.length - count)) await slot.remove();
  }

  counts(): { inUse: number; idle: number } {
    return { inUse: this.#inUse, idle: this.#idle.length };
  }

  async close(): Promise<void> {
    for (const slot of this.#idle.splice(0)) await slot.directory.close();
  }

  /** A path for something that the next host may remove. */
  newPath(): string {
    return join(this.directory, randomBytes(6).toString("hex"));
  }

  async #takeNearest({ tree }: Snapshot): Promise<Slot | undefined> {
    const distances = new Map<Slot, number>();
    for (const slot of this.#idle.length > 1 ? [...this.#idle] : []) {
      const counted = countDifferences(this.options.objects, slot.state?.holds, { tree, manifest: null });
      distances.set(slot, await counted.catch(() => Infinity));
    }
    // Another caller may have taken one meanwhile.
    const left = this.#idle.map((slot) => distances.get(slot) ?? Infinity);
    return this.#idle.splice(left.lastIndexOf(Math.min(...left)), 1)[0];
  }
}

function isReusable({ state }: Slot): boolean {
  return state !== undefined && state.tenant === undefined && Date.now() - state.time < poolLimits.idleMs;
}

async function restored(slot: Slot, target: Snapshot): Promise<Slot> {
  try {
    await slot.restore(target);
    return slot;
  } catch (error) {
    await slot.remove();
    throw error;
  }
}
