import { EventEmitter, once } from "node:events";
import type { Client, Context } from "../workspace/context.ts";

/** How long a turn waits for its window to come back from a reload. */
const RELOAD_MS = 60_000;

/** The windows that offered to take over from one that has gone. */
class Heirs {
  readonly clients = new Set<Client>();
  readonly arrivals = new EventEmitter().setMaxListeners(0);
}

const heirsOf = (): Heirs => new Heirs();

export function adoptTurns({ workspace, client }: Context): null {
  const heirs = workspace.state(heirsOf);
  heirs.clients.add(client);
  client.closed.addEventListener("abort", () => heirs.clients.delete(client));
  heirs.arrivals.emit("arrival");
  return null;
}

/** Who answers a turn's requests: the client that began it, or the window that came back in its place. */
export class Attendant {
  #client: Client | undefined;

  constructor(private readonly context: Context) {
    this.#client = context.client;
  }

  async find(): Promise<Client | undefined> {
    const { workspace, signal } = this.context;
    if (!this.#client?.closed.aborted) return this.#client;
    const heirs = workspace.state(heirsOf);
    const wasWindow = this.#client.serves("unsavedFiles");
    if (wasWindow && heirs.clients.size === 0) {
      const timer = setTimeout(() => heirs.arrivals.emit("arrival"), RELOAD_MS);
      await once(heirs.arrivals, "arrival", { signal }).finally(() => clearTimeout(timer));
    }
    this.#client = wasWindow ? [...heirs.clients].at(-1) : undefined;
    return this.#client;
  }
}
