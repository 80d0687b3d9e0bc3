import type { Question } from "../protocol/caller.ts";
import type { ClientRequestName, ClientRequests } from "../protocol/connection.ts";
import { isWindow } from "../workspace/clients.ts";
import type { Client, Context } from "../workspace/context.ts";

export type ApprovalAnswer = ClientRequests["approve"]["result"];

/** Who answers a turn's requests: the client that began it, or the window that came back in its place. */
export class TurnClient {
  #client: Client | undefined;
  /** Known from the start, since a client that has closed serves nothing. */
  readonly #isWindow: boolean;

  constructor(private readonly context: Context) {
    this.#client = context.client;
    this.#isWindow = isWindow(context.client);
  }

  /** A client that serves the request, if there is one or one comes back in time. */
  async serving(request: ClientRequestName): Promise<Client | undefined> {
    const { workspace, signal } = this.context;
    if (this.#isWindow && this.#client?.closed.aborted)
      this.#client = await workspace.clients.reconnectedWindow(signal);
    return this.#client?.serves(request) ? this.#client : undefined;
  }

  /** Asks again if the window reloads meanwhile. Undefined when nobody answers. */
  async ask(question: Question, withdrawn?: AbortSignal): Promise<ApprovalAnswer | undefined> {
    const signal = AbortSignal.any([this.context.signal, ...(withdrawn ? [withdrawn] : [])]);
    const client = await this.serving("approve");
    const answer = await client?.request("approve", question, signal).catch(() => undefined);
    signal.throwIfAborted();
    return answer === undefined && client?.closed.aborted ? this.ask(question, withdrawn) : answer;
  }
}
