import { EventEmitter, once, setMaxListeners } from "node:events";

/** Counts the work in progress, so that the host knows when it may leave, and a purge when it is alone. */
export class Activity {
  readonly #stopping = new AbortController();
  readonly #changes = new EventEmitter();
  /** Pieces of work that have begun, and of those the ones that wait to be alone. */
  #running = 0;
  #waitingForSolitude = 0;
  #heldBack = 0;
  #exclusive = false;

  constructor() {
    // Every request in flight listens to both.
    setMaxListeners(0, this.stopping, this.#changes);
  }

  /** Aborted when the host is told to stop. Long work winds up, and records what it must. */
  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  get idle(): boolean {
    return this.#running + this.#heldBack === 0;
  }

  /** Runs `work`, and keeps the host alive until it settles. */
  async hold<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    this.#heldBack++;
    while (this.#exclusive) await this.#change();
    this.#heldBack--;
    this.#running++;
    try {
      return await work();
    } finally {
      this.#running--;
      this.#changes.emit("change");
    }
  }

  /** From inside held work: waits until no other work runs, and lets none begin until `work` settles. */
  async alone<Value>(work: () => Promise<Value>): Promise<Value> {
    this.#waitingForSolitude++;
    while (this.#exclusive || this.#running > this.#waitingForSolitude) await this.#change();
    this.#waitingForSolitude--;
    this.#exclusive = true;
    try {
      return await work();
    } finally {
      this.#exclusive = false;
      this.#changes.emit("change");
    }
  }

  onIdle(listener: () => void): void {
    this.#changes.on("change", () => this.idle && listener());
  }

  async stop(): Promise<void> {
    this.#stopping.abort();
    while (!this.idle) await this.#change();
  }

  #change(): Promise<unknown> {
    return once(this.#changes, "change");
  }
}
