import { existsSync, realpathSync } from "node:fs";
import { fileURLToPath } from "node:url";
import type { CancellationToken, MessageConnection } from "vscode-jsonrpc/node";
import type {
  CodeLens,
  CodeLensParams,
  DidChangeTextDocumentParams,
  DidCloseTextDocumentParams,
  DidOpenTextDocumentParams,
  InitializeParams,
  InitializeResult,
} from "vscode-languageserver-protocol";
import { TextDocument } from "vscode-languageserver-textdocument";
import { codeLensesOf } from "../operations/notes/list.ts";
import { pathInside } from "../protocol/containment.ts";
import type { Result } from "../protocol/errors.ts";
import type { OperationName, Value } from "../protocol/table.ts";
import { version } from "../protocol/version.ts";

const INCREMENTAL_SYNC = 2;

export interface LanguageSession {
  root: string;
  configure(caller: unknown): void;
  perform(name: OperationName, params: unknown, token: CancellationToken): Promise<Result<unknown>>;
  /** Ends this connection. The host is shared, so no client's exit ends it. */
  exit(): void;
}

/** The part of a connection that is the Language Server Protocol: the handshake, and a lens for each note. */
export class LanguageService {
  readonly #documents = new Map<string, TextDocument>();
  /** The folder, and the client's own spelling of it, which may lead through a link. */
  readonly #roots: string[];
  #refreshes = false;
  /** Whether the client shows lenses that a change of history could outdate. */
  #showsLenses = false;

  constructor(
    private readonly connection: MessageConnection,
    private readonly session: LanguageSession,
  ) {
    this.#roots = [session.root];
    connection.onRequest("initialize", (params?: InitializeParams) => this.#initialize(params));
    connection.onRequest("shutdown", () => null);
    connection.onNotification("exit", () => session.exit());
    connection.onRequest("textDocument/codeLens", (params: CodeLensParams, token: CancellationToken) =>
      this.#lenses(params, token),
    );
    connection.onNotification(
      "textDocument/didOpen",
      ({ textDocument: { uri, languageId, version, text } }: DidOpenTextDocumentParams) => {
        this.#documents.set(uri, TextDocument.create(uri, languageId, version, text));
      },
    );
    connection.onNotification(
      "textDocument/didChange",
      ({ textDocument, contentChanges }: DidChangeTextDocumentParams) => {
        const document = this.#documents.get(textDocument.uri);
        if (document) TextDocument.update(document, contentChanges, textDocument.version);
      },
    );
    connection.onNotification("textDocument/didClose", ({ textDocument }: DidCloseTextDocumentParams) => {
      this.#documents.delete(textDocument.uri);
    });
  }

  historyChanged(): void {
    if (!this.#refreshes || !this.#showsLenses) return;
    this.#showsLenses = false;
    this.connection.sendRequest("workspace/codeLens/refresh").catch(() => undefined);
  }

  #initialize(params: InitializeParams | undefined): InitializeResult {
    this.session.configure(params?.initializationOptions);
    this.#refreshes = params?.capabilities?.workspace?.codeLens?.refreshSupport === true;
    for (const { uri } of params?.workspaceFolders ?? []) {
      const spelled = pathOf(uri);
      if (spelled && isSameFolder(spelled, this.session.root)) this.#roots.push(spelled);
    }
    return {
      capabilities: { textDocumentSync: { openClose: true, change: INCREMENTAL_SYNC }, codeLensProvider: {} },
      serverInfo: { name: "forkpoint", version },
    };
  }

  async #lenses({ textDocument: { uri } }: CodeLensParams, token: CancellationToken): Promise<CodeLens[]> {
    const file = pathOf(uri);
    const path = file && this.#roots.map((root) => pathInside(root, file)).find(Boolean);
    if (!path) return [];
    this.#showsLenses = true;
    const params = { path, unsaved: this.#documents.get(uri)?.getText() };
    const notes = await this.session.perform("fileNotes", params, token);
    return notes.ok ? codeLensesOf(notes.value as Value<"fileNotes">) : [];
  }
}

function pathOf(uri: string): string | undefined {
  return uri.startsWith("file:") ? fileURLToPath(uri) : undefined;
}

function isSameFolder(path: string, real: string): boolean {
  return existsSync(path) && realpathSync.native(path) === real;
}
