/** This file is a bundle of its own, loaded when a folder first needs its host. Only values leave it. */
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, dirname, isAbsolute } from "node:path";
import type { Socket } from "node:net";
import * as vscode from "vscode";
import { CloseAction, ErrorAction, LanguageClient, ResponseError } from "vscode-languageclient/node";
import { attach } from "../../server/client/attach.ts";
import type {
  Caller,
  ClientRequestName,
  ClientRequests,
  Notifications,
} from "../../server/protocol/connection.ts";
import { Failure, messageOf, type Result, toErrorValue, toResult } from "../../server/protocol/errors.ts";
import { HOST_LEAVING, hostMethods, methodOf } from "../../server/protocol/methods.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import { onDidChangeSettings, setting } from "../settings.ts";

export { stopHost } from "../../server/client/attach.ts";

export interface ConnectionOptions {
  log: vscode.LogOutputChannel;
  answers: Answers;
  listeners: { [Name in keyof Notifications]: (params: Notifications[Name]) => void };
  /** The host went away. It is not called after {@link Connection.close}. */
  closed(ending: Ending): void;
}

export type Ending = "stopped" | "died";

export type Answers = {
  [Name in ClientRequestName]: (
    params: ClientRequests[Name]["params"],
    token: vscode.CancellationToken,
  ) => ClientRequests[Name]["result"] | Promise<ClientRequests[Name]["result"]>;
};

/** Attaches to a root's host, and starts it if none runs. */
export function connect(
  root: vscode.WorkspaceFolder,
  options: ConnectionOptions,
): Promise<Result<Connection>> {
  return toResult(async () => {
    const connection = new Connection(
      await attach(root.uri.fsPath, withEditorsGit(process.env)),
      root,
      options,
    );
    await connection.start();
    return connection;
  });
}

/** Git may be nowhere but where the editor was told to find it. A workspace's own settings must not choose a program. */
function withEditorsGit(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const given = vscode.workspace
    .getConfiguration("git")
    .inspect<string | string[] | null>("path")?.globalValue;
  const git = [given ?? []].flat().find((path) => isAbsolute(path) && existsSync(path));
  const name = Object.keys(env).find((each) => each.toUpperCase() === "PATH") ?? "PATH";
  return git ? { ...env, [name]: [dirname(git), env[name] ?? []].flat().join(delimiter) } : env;
}

/** One language client, for the life of one host process. */
export class Connection {
  readonly #client: LanguageClient;
  #state: "starting" | "open" | "leaving" | "closed" = "starting";

  constructor(
    private readonly socket: Socket,
    root: vscode.WorkspaceFolder,
    private readonly options: ConnectionOptions,
  ) {
    const streams = { reader: socket, writer: socket, detached: true };
    this.#client = new QuietClient("forkpoint", "Forkpoint", async () => streams, {
      workspaceFolder: root,
      documentSelector: [{ scheme: "file", pattern: { baseUri: root.uri.toString(), pattern: "**" } }],
      initializationOptions: callerOf(options),
      initializationFailedHandler: () => false,
      outputChannel: options.log,
      // The language client traces whole messages, and those hold the keys.
      traceOutputChannel: Object.create(options.log, {
        trace: { value: () => undefined },
      }) as vscode.LogOutputChannel,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => ({
          action: CloseAction.DoNotRestart,
          message: "The host's connection ended.",
          handled: true,
        }),
      },
      middleware: {
        async provideCodeLenses(document, token, next) {
          const lenses = setting("codeLens") ? await next(document, token) : [];
          return lenses?.map((lens) => forEditor(lens, root));
        },
      },
    });
    for (const [name, answer] of Object.entries(options.answers)) {
      this.#client.onRequest(methodOf(name), (params: never, token: vscode.CancellationToken): unknown =>
        answer(params, token),
      );
    }
    for (const [name, listen] of Object.entries(options.listeners))
      this.#client.onNotification(methodOf(name), listen);
    this.#client.onNotification(hostMethods.leaving, () => this.#end("stopped"));
    const toggling = onDidChangeSettings(["forkpoint.codeLens"], () => this.#refreshLenses());
    socket.once("close", () => toggling.dispose());
    // The host's last word can still be in the reader's queue when the socket closes.
    socket.once("close", () => setTimeout(() => this.#end("died"), LAST_WORD_MS));
  }

  async start(): Promise<void> {
    try {
      const started = this.#client.start();
      this.socket.resume();
      await Promise.race([started, once(this.socket, "close")]);
      if (this.socket.destroyed) throw new Error("it ended");
    } catch (error) {
      this.close();
      const message = `Forkpoint's host did not take this window: ${messageOf(error)}`;
      throw new Failure("host_unavailable", message, "Restart the host.");
    }
    this.#state = "open";
    void this.request("adoptTurns", {});
  }

  /** Undefined means that the host was leaving, so the request did not run and the next host can be asked. */
  async request<Name extends OperationName>(
    name: Name,
    params: Params<Name>,
    signal?: AbortSignal,
  ): Promise<Result<Value<Name>> | undefined> {
    const cancellation = new vscode.CancellationTokenSource();
    const cancel = (): void => cancellation.cancel();
    signal?.addEventListener("abort", cancel);
    const began = performance.now();
    try {
      signal?.throwIfAborted();
      const result = await this.#client.sendRequest<Result<Value<Name>>>(
        methodOf(name),
        params,
        cancellation.token,
      );
      const outcome = result.ok ? "ok" : result.error.code;
      this.options.log.debug(`${name}: ${outcome} in ${Math.round(performance.now() - began)} ms`);
      return result;
    } catch (error) {
      if (error instanceof ResponseError && error.code === HOST_LEAVING) this.#end("stopped");
      if (this.#state === "leaving") return undefined;
      return { ok: false, error: toErrorValue(signal?.aborted ? signal.reason : this.#explain(error)) };
    } finally {
      signal?.removeEventListener("abort", cancel);
      cancellation.dispose();
    }
  }

  /** Rejects if the host refuses those settings. A host that has ended is the supervisor's concern. */
  async configure(brought: Pick<Caller, "access" | "check">): Promise<void> {
    try {
      await this.#client.sendRequest(hostMethods.configure, { ...callerOf(this.options), ...brought });
    } catch (error) {
      if (this.socket.writable) throw error;
    }
  }

  /** Leaves the host, which goes on for its other clients. */
  close(): void {
    this.#state = "closed";
    this.socket.destroy();
  }

  #refreshLenses(): void {
    const lenses = this.#client.getFeature("textDocument/codeLens");
    for (const { document } of vscode.window.visibleTextEditors)
      lenses.getProvider(document)?.onDidChangeCodeLensEmitter.fire();
  }

  #end(ending: Ending): void {
    if (this.#state !== "open") return;
    this.#state = ending === "stopped" ? "leaving" : "closed";
    this.options.closed(ending);
  }

  #explain(error: unknown): unknown {
    if (this.socket.writable) return error;
    return new Failure(
      "host_unavailable",
      "Forkpoint's host ended before it answered.",
      "Every capture that it had confirmed is safe. Try again.",
    );
  }
}

const LAST_WORD_MS = 50;

/** Logs its troubles and shows none: the extension says what they mean, and what to do. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

/** The host's lens names a note, and the command needs its root too. */
function forEditor({ range, command }: vscode.CodeLens, root: vscode.WorkspaceFolder): vscode.CodeLens {
  const target = { folder: root.uri.toString(), note: command?.arguments?.[0] as unknown };
  return new vscode.CodeLens(range, command && { ...command, arguments: [target] });
}

function callerOf({ answers }: ConnectionOptions): Caller {
  return { serves: Object.keys(answers), listens: true, autoCapture: setting("autoCapture") };
}

export { agentsFor } from "../../server/client/agents.ts";
