import type { Socket } from "node:net";
import {
  type CancellationToken,
  CancellationTokenSource,
  createMessageConnection,
  type MessageConnection,
  ResponseError,
  SocketMessageReader,
  SocketMessageWriter,
} from "vscode-jsonrpc/node";
import type { Caller } from "../protocol/connection.ts";
import { Failure, messageOf, type Result } from "../protocol/errors.ts";
import { HOST_LEAVING, hostMethods, methodOf } from "../protocol/methods.ts";
import type { Responders } from "./responders.ts";

export interface LinkOptions {
  caller: Caller;
  responders: Responders;
  onNotification: (method: string, params: unknown) => void;
}

/** One JSON-RPC connection to one host process. It keeps this process alive only while it is waited on. */
export class Link {
  readonly #connection: MessageConnection;
  readonly #initialized: Promise<unknown>;
  #leaving = false;
  #waiting = 0;

  constructor(
    private readonly socket: Socket,
    { caller, responders, onNotification }: LinkOptions,
  ) {
    const connection = createMessageConnection(
      new SocketMessageReader(socket),
      new SocketMessageWriter(socket),
    );
    this.#connection = connection;
    for (const [name, respond] of Object.entries(responders)) {
      connection.onRequest(methodOf(name), (params: unknown, token: CancellationToken): unknown =>
        respond(params as never, signalOf(token)),
      );
    }
    connection.onNotification(hostMethods.leaving, () => {
      this.#leaving = true;
    });
    connection.onNotification(onNotification);
    // Answers that came just before the end are still in the reader's queue, so they get a moment to be read.
    socket.once("close", () => setTimeout(() => connection.dispose(), this.#waiting > 0 ? 50 : 0));
    connection.listen();
    socket.resume().unref();
    const initializationOptions = { ...caller, serves: Object.keys(responders) };
    this.#initialized = connection.sendRequest("initialize", {
      processId: null,
      capabilities: {},
      initializationOptions,
    });
    this.#initialized.catch(() => undefined);
  }

  get usable(): boolean {
    return !this.#leaving && this.socket.writable;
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
      return await this.#connection
        .sendRequest<Result<unknown>>(methodOf(name), params, cancellation.token)
        .catch((error: unknown) => this.#explain(error));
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

  #explain(error: unknown): undefined {
    this.#leaving ||= error instanceof ResponseError && error.code === HOST_LEAVING;
    if (this.#leaving) return undefined;
    if (this.usable)
      throw new Failure("invalid_argument", messageOf(error), "Check the operation's name and parameters.");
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
