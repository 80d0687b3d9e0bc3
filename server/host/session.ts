import type { Socket } from "node:net";
import { setImmediate } from "node:timers/promises";
import {
  type CancellationToken,
  ErrorCodes,
  type MessageConnection,
  ResponseError,
} from "vscode-jsonrpc/node";
import { perform } from "../operations/perform.ts";
import type { Result } from "../protocol/errors.ts";
import { keysOf } from "../protocol/keys.ts";
import { HOST_LEAVING, hostMethods, methodOf, type StopRequest } from "../protocol/methods.ts";
import { connectionOver } from "../protocol/socket-connection.ts";
import { type OperationName, operationNames } from "../protocol/table.ts";
import type { Context } from "../workspace/context.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { LanguageService } from "./language.ts";
import { RemoteClient } from "./remote-client.ts";

export interface Lifetime {
  /** False once the host is on its way out. */
  staying(): boolean;
  /** Answers whether the host is stopping. */
  stop(request: StopRequest): boolean;
}

/** One client's connection. Its end takes no work with it. */
export class Session {
  readonly #connection: MessageConnection;
  readonly #client: RemoteClient;

  constructor(
    socket: Socket,
    private readonly workspace: Workspace,
    private readonly lifetime: Lifetime,
  ) {
    const connection = connectionOver(socket, { isHost: true });
    const client = new RemoteClient(connection);
    this.#connection = connection;
    this.#client = client;

    for (const name of operationNames) {
      // A request without parameters is handed the token alone.
      connection.onRequest(methodOf(name), (...args: unknown[]): Promise<unknown> => {
        const token = args.pop() as CancellationToken;
        return this.#perform(name, args[0], token);
      });
    }
    connection.onRequest(hostMethods.configure, (caller: unknown) => this.#configure(caller));
    connection.onRequest(hostMethods.stop, (request?: Partial<StopRequest>) =>
      lifetime.stop({ when: request?.when ?? "now" }),
    );
    const language = new LanguageService(connection, {
      root: workspace.root,
      configure: (caller) => this.#configure(caller),
      perform: (name, params, token) => this.#perform(name, params, token),
      exit: () => socket.end(),
    });

    workspace.clients.add(client);
    const stopListening = workspace.onRecorded(() => language.historyChanged());
    socket.once("close", () => {
      workspace.clients.delete(client);
      stopListening();
      client.close();
    });
    connection.listen();
  }

  /** Resolves once the answers given so far have left this process. */
  async flushed(): Promise<void> {
    await setImmediate();
    if (this.#client.closed.aborted) return;
    // Messages are written in order, so this one is the last to leave.
    await this.#connection.sendNotification(hostMethods.leaving).catch(() => undefined);
  }

  #configure(caller: unknown): null {
    const problem = this.#client.configure(caller);
    if (problem) throw new ResponseError(ErrorCodes.InvalidParams, problem);
    const { workspace } = this;
    const { access, autoCapture } = this.#client;
    workspace.secrets.addKeys(keysOf(access));
    // A turn may have ended while its window was loading.
    if (this.#client.check) workspace.checks.checkLastTurn(workspace.history.current);
    if (autoCapture !== undefined)
      workspace.inBackground("Saving a setting", () => workspace.autoCapturer.setEnabled(autoCapture));
    return null;
  }

  async #perform(name: OperationName, params: unknown, token: CancellationToken): Promise<Result<unknown>> {
    if (!this.lifetime.staying()) throw new ResponseError(HOST_LEAVING, "The host is stopping.");
    const { workspace } = this;
    const { stopping } = workspace.activity;
    const controller = new AbortController();
    const abort = (): void => controller.abort();
    const cancellation = token.onCancellationRequested(abort);
    stopping.addEventListener("abort", abort);
    const context: Context = { workspace, client: this.#client, signal: controller.signal };
    try {
      return await workspace.activity.hold(() => perform(context, name, params));
    } finally {
      cancellation.dispose();
      stopping.removeEventListener("abort", abort);
    }
  }
}
