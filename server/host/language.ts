import type { CancellationToken, MessageConnection } from "vscode-jsonrpc/node";
import type { InitializeParams, InitializeResult } from "vscode-languageserver-protocol";
import type { Result } from "../protocol/errors.ts";
import type { OperationName } from "../protocol/table.ts";
import { version } from "../protocol/version.ts";

export interface LanguageSession {
  root: string;
  configure(caller: unknown): void;
  perform(name: OperationName, params: unknown, token: CancellationToken): Promise<Result<unknown>>;
  /** Ends this connection. The host is shared, so no client's exit ends it. */
  exit(): void;
}

/** The part of a connection that is the Language Server Protocol. */
export function serveLanguage(connection: MessageConnection, session: LanguageSession): void {
  connection.onRequest("initialize", (params: InitializeParams): InitializeResult => {
    session.configure(params.initializationOptions);
    return { capabilities: {}, serverInfo: { name: "forkpoint", version } };
  });
  connection.onRequest("shutdown", () => null);
  connection.onNotification("exit", () => session.exit());
}
