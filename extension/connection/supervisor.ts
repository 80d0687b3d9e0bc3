import { existsSync } from "node:fs";
import type * as vscode from "vscode";
import { awaitStore, hasHistory } from "../../server/client/locate.ts";
import type { Caller } from "../../server/protocol/connection.ts";
import { type ErrorValue, messageOf, type Result, unwrap } from "../../server/protocol/errors.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import { showLogButton } from "../errors.ts";
import { offer } from "../notifications.ts";
import type { Connection, ConnectionOptions, Ending } from "./connection.ts";

export interface SupervisorOptions extends Omit<ConnectionOptions, "closed"> {
  brings(): Promise<Pick<Caller, "access" | "check">>;
  connecting(): void;
  connected(): void;
  /** There is no host to talk to: for this reason, or because the store is gone. */
  lost(problem: ErrorValue | undefined): void;
}

/** Whoever stops the host gets this long to start a newer one first. */
const HEAD_START_MS = 250;

/** A host that dies this often within the period is left alone until the person asks for it. */
const crashLoop = { count: 4, periodMs: 60_000 };

/** Keeps one root connected to its host for as long as it has a store, and never makes a store unasked. */
export class Supervisor implements vscode.Disposable {
  #connection: Promise<Result<Connection>> | undefined;
  #stopWaiting: (() => void) | undefined;
  #crashes: number[] = [];
  #disposed = false;

  constructor(
    private readonly root: vscode.WorkspaceFolder,
    private readonly options: SupervisorOptions,
  ) {
    // Even looking for the store waits until activation is over.
    this.#resumeAfter(0);
  }

  /** It is connected, or on its way. */
  get engaged(): boolean {
    return this.#connection !== undefined;
  }

  async request<Name extends OperationName>(
    name: Name,
    params: Params<Name>,
    signal?: AbortSignal,
  ): Promise<Result<Value<Name>>> {
    if (this.#disposed) return { ok: false, error: { code: "cancelled", message: "The folder was closed." } };
    const connection = await this.#connect();
    if (!connection.ok) return connection;
    return (await connection.value.request(name, params, signal)) ?? this.request(name, params, signal);
  }

  async reconfigure(): Promise<void> {
    const connection = await this.#connection;
    if (connection?.ok) await this.#configure(connection.value);
  }

  async restart(): Promise<void> {
    const old = await this.#connection;
    if (old?.ok) old.value.close();
    this.#connection = undefined;
    this.#crashes = [];
    const { stopHost } = await import("./connection.ts");
    await stopHost(this.root.uri.fsPath);
    unwrap(await this.#connect());
  }

  dispose(): void {
    this.#disposed = true;
    this.#stopWaiting?.();
    void this.#connection?.then((connection) => connection.ok && connection.value.close());
  }

  #resumeAfter(milliseconds: number): void {
    const timer = setTimeout(() => this.#resume(), milliseconds);
    this.#stopWaiting = () => clearTimeout(timer);
  }

  #resume(): void {
    const folder = this.root.uri.fsPath;
    if (hasHistory(folder)) return void this.#connect();
    this.options.lost(undefined);
    if (existsSync(folder)) this.#stopWaiting = awaitStore(folder, () => void this.#connect());
  }

  #connect(): Promise<Result<Connection>> {
    this.#stopWaiting?.();
    return (this.#connection ??= this.#open());
  }

  async #open(): Promise<Result<Connection>> {
    const { connect } = await import("./connection.ts");
    this.options.connecting();
    const connection = await connect(this.root, {
      ...this.options,
      closed: (ending) => this.#recover(ending),
    });
    if (!connection.ok) {
      this.#giveUp(connection.error);
      return connection;
    }
    await this.#configure(connection.value);
    this.options.connected();
    return connection;
  }

  /** Model settings that cannot be used cost the agent, and nothing else. */
  async #configure(connection: Connection): Promise<void> {
    try {
      await connection.configure(await this.options.brings());
    } catch (error) {
      const button = {
        title: "Open Settings",
        command: "workbench.action.openSettings",
        argument: "forkpoint.",
      };
      offer("warning", `Forkpoint cannot use its model settings. ${messageOf(error)}`, [button]);
    }
  }

  #recover(ending: Ending): void {
    this.#connection = undefined;
    if (ending === "stopped" || !hasHistory(this.root.uri.fsPath)) return this.#resumeAfter(HEAD_START_MS);

    const now = Date.now();
    const host = `Forkpoint's host for ${this.root.name}`;
    this.#crashes = [...this.#crashes.filter((time) => now - time < crashLoop.periodMs), now];
    if (this.#crashes.length >= crashLoop.count) {
      const hint = "host.log in the store's directory says why. Every capture is safe.";
      return this.#giveUp({ code: "host_unavailable", message: `${host} keeps dying.`, hint });
    }
    void this.#connect().then(({ ok }) => {
      if (ok)
        offer("warning", `${host} stopped, and was started again. Every capture is safe.`, [showLogButton]);
    });
  }

  #giveUp(problem: ErrorValue): void {
    this.options.log.error(`${this.root.name}: ${problem.message}`);
    this.#connection = undefined;
    this.options.lost(problem);
  }
}
