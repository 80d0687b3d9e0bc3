import * as vscode from "vscode";
import { hasHistory } from "../../server/client/locate.ts";
import { type ErrorValue, type Result, unwrap } from "../../server/protocol/errors.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import { offer, showLogButton } from "../errors.ts";
import type { Connection, ConnectionOptions, Ending } from "./connection.ts";

export interface SupervisorOptions extends Omit<ConnectionOptions, "closed"> {
  connected(): void;
  /** There is no host to talk to: for this reason, or because the store is gone. */
  lost(problem: ErrorValue | undefined): void;
}

/** How often a folder without a store is checked for one that the command line has made. */
const STORE_POLL_MS = 2000;

/** A host that ends this often within the period is left alone until the person asks for it. */
const crashLoop = { count: 4, periodMs: 60_000 };

/** Keeps one root connected to its host for as long as it has a store, and never makes a store unasked. */
export class Supervisor implements vscode.Disposable {
  private connection: Promise<Result<Connection>> | undefined;
  private poll: NodeJS.Timeout | undefined;
  private crashes: number[] = [];
  private disposed = false;

  constructor(
    private readonly root: vscode.WorkspaceFolder,
    private readonly options: SupervisorOptions,
  ) {
    // Even looking for the store waits until activation is over.
    this.poll = setTimeout(() => this.connectIfStored());
  }

  get wanted(): boolean {
    return this.connection !== undefined;
  }

  async request<Name extends OperationName>(
    name: Name,
    params: Params<Name>,
    signal?: AbortSignal,
  ): Promise<Result<Value<Name>>> {
    if (this.disposed) return { ok: false, error: { code: "cancelled", message: "The folder was closed." } };
    const connection = await this.connect();
    if (!connection.ok) return connection;
    return (await connection.value.request(name, params, signal)) ?? this.request(name, params, signal);
  }

  async reconfigure(): Promise<void> {
    const connection = await this.connection;
    if (connection?.ok) await connection.value.reconfigure();
  }

  async restart(): Promise<void> {
    const old = await this.connection;
    if (old?.ok) old.value.close();
    this.connection = undefined;
    const { stopHost } = await import("./connection.ts");
    await stopHost(this.root.uri.fsPath);
    this.crashes = [];
    unwrap(await this.connect());
  }

  dispose(): void {
    this.disposed = true;
    clearTimeout(this.poll);
    void this.connection?.then((connection) => connection.ok && connection.value.close());
  }

  private awaitStore(): void {
    this.poll = setTimeout(() => this.connectIfStored(), STORE_POLL_MS);
  }

  private connectIfStored(): void {
    if (hasHistory(this.root.uri.fsPath)) void this.connect();
    else this.awaitStore();
  }

  private connect(): Promise<Result<Connection>> {
    clearTimeout(this.poll);
    return (this.connection ??= this.open());
  }

  private async open(): Promise<Result<Connection>> {
    const { connect } = await import("./connection.ts");
    const connection = await connect(this.root, {
      ...this.options,
      closed: (ending) => this.recover(ending),
    });
    if (connection.ok) this.options.connected();
    else this.giveUp(connection.error);
    return connection;
  }

  private recover(ending: Ending): void {
    this.connection = undefined;
    const hasStore = hasHistory(this.root.uri.fsPath);
    if (!hasStore) this.options.lost(undefined);
    // Whoever stopped the host gets a moment to move its store or to start a newer one.
    if (!hasStore || ending === "stopped") return this.awaitStore();

    const now = Date.now();
    this.crashes = [...this.crashes.filter((time) => now - time < crashLoop.periodMs), now];
    if (this.crashes.length >= crashLoop.count) {
      return this.giveUp({
        code: "host_unavailable",
        message: `Forkpoint's host for ${this.root.name} keeps stopping.`,
        hint: "host.log in the store's directory says why. Every capture is safe.",
      });
    }
    void this.connect().then(({ ok }) => {
      const message = `Forkpoint's host for ${this.root.name} stopped, and was started again. Every capture is safe.`;
      if (ok) offer("warning", message, [showLogButton]);
    });
  }

  private giveUp(problem: ErrorValue): void {
    this.options.log.error(`${this.root.name}: ${problem.message}`);
    this.connection = undefined;
    this.options.lost(problem);
  }
}
