import { EventEmitter, once } from "node:events";
import type { ClientRequestName } from "../protocol/connection.ts";
import type { Client, Context } from "../workspace/context.ts";

/** How long a turn waits for its window to come back from a reload. */
const RELOAD_MS = 60_000;

/** The windows that offered to take over from one that has gone. */
class Heirs {
  readonly lasting = true;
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
  readonly #isWindow: boolean;

  constructor(private readonly context: Context) {
    this.#client = context.client;
    this.#isWindow = context.client.serves("unsavedFiles");
  }

  /** A client that serves the request, if there is one or one comes back in time. */
  async serving(request: ClientRequestName): Promise<Client | undefined> {
    if (this.#isWindow && this.#client?.closed.aborted) this.#client = await this.#heir();
    return this.#client?.serves(request) ? this.#client : undefined;
  }

  async #heir(): Promise<Client | undefined> {
    const { clients, arrivals } = this.context.workspace.state(heirsOf);
    if (clients.size === 0) {
      const timer = setTimeout(() => arrivals.emit("arrival"), RELOAD_MS);
      await once(arrivals, "arrival", { signal: this.context.signal }).finally(() => clearTimeout(timer));
    }
    return [...clients].at(-1);
  }
}
