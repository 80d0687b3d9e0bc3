import { closeSync, type FSWatcher, futimesSync, openSync, readFileSync, unlinkSync, watch } from "node:fs";
import { randomUUID } from "node:crypto";
import { tmpdir } from "node:os";
import { join } from "node:path";

/**
 * On Linux all of a process's watches feed one ordered queue. When it is full the kernel drops events, and
 * Node does not pass that on. But it empties the queue in one turn of the event loop, so a turn with very
 * many events is a flood, after which nothing is known.
 */
const traffic = { eventsThisTurn: 0, floodSize: Number.POSITIVE_INFINITY, floods: 0 };

export function countEvent(): void {
  if (traffic.eventsThisTurn === 0) setImmediate(() => (traffic.eventsThisTurn = 0));
  if (++traffic.eventsThisTurn % traffic.floodSize === 0) traffic.floods++;
}

/** One watcher's place in that queue. */
export class KernelQueue {
  readonly #marker: number;
  readonly #markerWatch: FSWatcher;
  #floodsAtMarker = traffic.floods;
  #onMarker: (() => void) | undefined;

  constructor() {
    // Half is ample room for the events that Node swallows.
    traffic.floodSize = Math.ceil(queueCapacity() / 2);
    this.#marker = openNamelessFile();
    try {
      this.#markerWatch = watch(`/proc/self/fd/${this.#marker}`, { persistent: false }, () =>
        this.#onMarker?.(),
      );
    } catch (error) {
      closeSync(this.#marker);
      throw error;
    }
  }

  get flooded(): boolean {
    return traffic.floods !== this.#floodsAtMarker;
  }

  /** Touches the marker and waits for its event, by when the events of all earlier changes have arrived. */
  drain(): Promise<"complete" | "flooded" | "silent"> {
    return new Promise((resolve) => {
      futimesSync(this.#marker, 0, 0);
      const finish = (outcome: "complete" | "silent"): void => {
        if (this.#onMarker !== onMarker) return;
        clearInterval(timer);
        this.#onMarker = undefined;
        resolve(this.flooded ? "flooded" : outcome);
        this.#floodsAtMarker = traffic.floods;
      };
      // Not from within the event: a caller that then drained again would keep Node in its reading of the queue.
      const onMarker = (): void => void setImmediate(finish, "complete");
      let checks = 0;
      // Checks are counted, not time, so that a process that was paused does not take the marker for lost.
      const timer = setInterval(() => {
        if (++checks >= MAX_CHECKS || this.flooded) setImmediate(finish, "silent");
      }, CHECK_INTERVAL_MS);
      this.#onMarker = onMarker;
    });
  }

  close(): void {
    this.#markerWatch.close();
    closeSync(this.#marker);
  }
}

const CHECK_INTERVAL_MS = 50;
const MAX_CHECKS = 40;

function queueCapacity(): number {
  return Number(readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
}

/** It has no name, so not even a killed host leaves it behind. */
function openNamelessFile(): number {
  const path = join(tmpdir(), `forkpoint-marker-${randomUUID()}`);
  const descriptor = openSync(path, "wx", 0o600);
  unlinkSync(path);
  return descriptor;
}
