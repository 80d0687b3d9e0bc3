import {
  CancellationTokenSource,
  ErrorCodes,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import * as z from "zod";
import type { ModelAccess } from "../protocol/caller.ts";
import {
  answerSchemas,
  type ClientRequestName,
  type ClientRequests,
  callerSchema,
  type Notifications,
} from "../protocol/connection.ts";
import { Failure } from "../protocol/errors.ts";
import { methodOf } from "../protocol/methods.ts";
import type { Author } from "../protocol/records.ts";
import type { Client } from "../workspace/context.ts";

/** The other end of a connection, as the use cases see it. */
export class RemoteClient implements Client {
  readonly #closing = new AbortController();
  #caller = callerSchema.parse({});

  constructor(private readonly connection: MessageConnection) {}

  get author(): Author {
    const { agent } = this.#caller;
    return agent === undefined ? { type: "person" } : { type: "agent", name: agent };
  }

  get access(): ModelAccess {
    return this.#caller.access;
  }

  get sandboxes(): Client["sandboxes"] {
    return this.#caller.sandboxes;
  }

  get autoCapture(): boolean | undefined {
    return this.#caller.autoCapture;
  }

  get check(): string | undefined {
    return this.#caller.check;
  }

  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  /** Returns what is wrong with `caller`, if anything is. */
  configure(caller: unknown): string | undefined {
    const parsed = callerSchema.safeParse(caller ?? {});
    if (!parsed.success) return z.prettifyError(parsed.error);
    this.#caller = parsed.data;
    return undefined;
  }

  serves(name: ClientRequestName): boolean {
    return !this.closed.aborted && this.#caller.serves.includes(name);
  }

  async request<Name extends ClientRequestName>(
    name: Name,
    params: ClientRequests[Name]["params"],
    signal?: AbortSignal,
  ): Promise<ClientRequests[Name]["result"]> {
    signal?.throwIfAborted();
    const cancellation = new CancellationTokenSource();
    let giveUp = (): void => undefined;
    const givenUp = new Promise<never>((_, reject) => {
      giveUp = () => {
        cancellation.cancel();
        reject(signal?.reason);
      };
    });
    signal?.addEventListener("abort", giveUp);
    try {
      const answer = this.connection.sendRequest(methodOf(name), params, cancellation.token);
      const parsed = answerSchemas[name].safeParse(await Promise.race([answer, givenUp]));
      if (parsed.success) return parsed.data;
      throw new Failure(
        "invalid_argument",
        `The client's answer to ${name} has the wrong shape.`,
        "Update that client.",
      );
    } catch (error) {
      // A write fails before the socket reports its close, and the caller must not take that for an answer.
      if (error instanceof ResponseError && error.code === ErrorCodes.MessageWriteError) this.close();
      throw error;
    } finally {
      signal?.removeEventListener("abort", giveUp);
    }
  }

  notify<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void {
    if (!this.#caller.listens || this.closed.aborted) return;
    try {
      this.connection.sendNotification(methodOf(name), params).catch(() => undefined);
    } catch {
      // The connection has just closed, and a client that is gone misses nothing.
    }
  }

  close(): void {
    this.#closing.abort();
  }
}
