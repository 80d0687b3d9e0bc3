/** The way to a folder's host, for the library, the command line and the extension. */
import type { Socket } from "node:net";
import {
  type CancellationToken,
  CancellationTokenSource,
  ErrorCodes,
  type Message,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import type { Caller, ClientRequestName, ClientRequests } from "../protocol/connection.ts";
import { Failure, messageOf, type Result, systemCode } from "../protocol/errors.ts";
import { HOST_LEAVING, hostMethods, methodOf } from "../protocol/methods.ts";
import { connectionOver } from "../protocol/socket-connection.ts";

export interface LinkOptions {
  caller: Caller;
  responders: Responders;
  onNotification: (method: string, params: unknown) => void;
}

/** One JSON-RPC connection to one host process. It keeps this process alive only while it is waited on. */
export class Link {
  readonly #connection: MessageConnection;
  readonly #initialized: Promise<unknown>;
  #lastSent: Message | undefined;
  /** The host turned a request away, or said its last word. */
  #state: "open" | "leaving" | "left" = "open";
  /** The host died with the last message still unread. */
  #reset = false;
  #waiting = 0;

  constructor(
    private readonly socket: Socket,
    { caller, responders, onNotification }: LinkOptions,
  ) {
    const connection = connectionOver(socket, { onSend: (message) => (this.#lastSent = message) });
    this.#connection = connection;
    for (const [name, respond] of Object.entries(responders)) {
      connection.onRequest(methodOf(name), (params: unknown, token: CancellationToken): unknown =>
        respond(params as never, signalOf(token)),
      );
    }
    connection.onNotification(hostMethods.leaving, () => void (this.#state = "left"));
    connection.onNotification(onNotification);
    socket.on("error", (error) => (this.#reset ||= systemCode(error) === "ECONNRESET"));
    connection.listen();
    socket.unref();
    const initializationOptions = { ...caller, serves: Object.keys(responders) };
    this.#initialized = connection.sendRequest("initialize", {
      processId: null,
      capabilities: {},
      initializationOptions,
    });
    this.#initialized.catch(() => undefined);
  }

  get usable(): boolean {
    return this.#state === "open" && this.socket.writable;
  }

  /** Undefined means that the request did not run, and that another host can be asked. */
  async request(name: string, params: unknown, signal?: AbortSignal): Promise<Result<unknown> | undefined> {
    const cancellation = new CancellationTokenSource();
    const cancel = (): void => cancellation.cancel();
    if (this.#waiting++ === 0) this.socket.ref();
    signal?.addEventListener("abort", cancel);
    try {
      if (!(await this.#ready())) return undefined;
      signal?.throwIfAborted();
      const answer = this.#connection.sendRequest<Result<unknown>>(
        methodOf(name),
        params,
        cancellation.token,
      );
      const sent = this.#lastSent;
      return await answer.catch((error: unknown) => this.#explain(error, sent));
    } finally {
      signal?.removeEventListener("abort", cancel);
      if (--this.#waiting === 0) this.socket.unref();
    }
  }

  close(): void {
    this.socket.destroy();
  }

  async #ready(): Promise<boolean> {
    try {
      await this.#initialized;
      return this.usable;
    } catch (error) {
      if (!this.usable) return false;
      throw new Failure(
        "invalid_argument",
        `The workspace's options are wrong: ${messageOf(error)}`,
        "Correct them.",
      );
    }
  }

  #explain(error: unknown, request: Message | undefined): undefined {
    const code = error instanceof ResponseError ? error.code : undefined;
    if (code === HOST_LEAVING && this.#state === "open") this.#state = "leaving";
    const unread = this.#state === "left" || (this.#reset && request === this.#lastSent);
    if (code === HOST_LEAVING || unread) return undefined;
    if (this.usable) {
      throw new Failure("invalid_argument", messageOf(error), "Check the operation's name and parameters.");
    }
    if (code === ErrorCodes.MessageWriteError) return undefined;
    throw new Failure(
      "host_unavailable",
      "Forkpoint's host ended before it answered. Every capture that it had confirmed is safe.",
      "Check `forkpoint status`, which starts a new host, and try again.",
    );
  }
}

function signalOf(token: CancellationToken): AbortSignal {
  const controller = new AbortController();
  token.onCancellationRequested(() => controller.abort());
  return controller.signal;
}

/** A program's answers to what the host may ask of it. */
export type Responders = {
  [Name in ClientRequestName]?: (
    params: ClientRequests[Name]["params"],
    signal: AbortSignal,
  ) => ClientRequests[Name]["result"] | Promise<ClientRequests[Name]["result"]>;
};
