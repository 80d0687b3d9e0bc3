import { EventEmitter, once } from "node:events";
import type { Notifications } from "../protocol/connection.ts";
import type { Client } from "./context.ts";

/** How long a turn waits for its window to come back from a reload. */
const RELOAD_MS = 60_000;

/** The clients that are connected now. */
export class Clients {
  /** Where the streamed text of each open request to an editor's model goes, by the request's id. */
  readonly textStreams = new Map<string, (delta: string) => void>();
  readonly #all = new Set<Client>();
  readonly #reconnectedWindows = new Set<Client>();
  readonly #events = new EventEmitter().setMaxListeners(0);

  add(client: Client): void {
    this.#all.add(client);
  }

  delete(client: Client): void {
    this.#all.delete(client);
    this.#reconnectedWindows.delete(client);
  }

  all(): Client[] {
    return [...this.#all];
  }

  announce<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    for (const client of this.#all) client.notify(name, params);
  }

  /** Lets a window answer for the turns whose own window has gone. */
  addReconnectedWindow(window: Client): void {
    if (!this.#all.has(window)) return;
    this.#reconnectedWindows.add(window);
    this.#events.emit("wake");
  }

  /** The latest such window. Without one, it waits for as long as a reload may take. */
  async reconnectedWindow(signal: AbortSignal): Promise<Client | undefined> {
    if (this.#reconnectedWindows.size === 0) {
      const timer = setTimeout(() => this.#events.emit("wake"), RELOAD_MS);
      await once(this.#events, "wake", { signal }).finally(() => clearTimeout(timer));
    }
    return [...this.#reconnectedWindows].at(-1);
  }
}

export function isWindow(client: Client): boolean {
  return client.serves("unsavedFiles");
}
