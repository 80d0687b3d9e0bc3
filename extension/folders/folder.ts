import * as vscode from "vscode";
import type { AttemptStatus } from "../../server/protocol/comparison.ts";
import type { Caller, Progress } from "../../server/protocol/connection.ts";
import { pathInside } from "../../server/protocol/containment.ts";
import { type ErrorValue, toErrorValue, unwrap } from "../../server/protocol/errors.ts";
import type { Status } from "../../server/protocol/operations/captures.ts";
import type { Owner } from "../../server/protocol/operations/sharing.ts";
import { threadTitle } from "../../server/protocol/phrases.ts";
import type { OperationName, Params, Value } from "../../server/protocol/table.ts";
import type { TurnEvent } from "../../server/protocol/turn-view.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { coalesced } from "../coalesced.ts";
import type { Answers } from "../connection/connection.ts";
import { Supervisor } from "../connection/supervisor.ts";

/** What a folder needs of the window, and tells it. */
export interface FolderOwner {
  log: vscode.LogOutputChannel;
  access(): Promise<Caller["access"]>;
  answers(folder: Folder): Answers;
  changed(folder: Folder): void;
  purged(): void;
  moved(folder: Folder, from: string): void;
  progress(folder: Folder, progress: Progress): void;
}

/** One root of the workspace: the way to its host, and what that host last said. */
export class Folder implements vscode.Disposable {
  readonly id: string;
  readonly name: string;
  readonly uri: vscode.Uri;
  /** Undefined until the folder has a store and its host has answered. */
  status: Status | undefined;
  /** Every thread, abandoned ones and alternatives too, latest first. */
  threads: ThreadInfo[] = [];
  /** The other worktrees, and the teammates whose threads were fetched. */
  owners: Owner[] = [];
  /** Those of their threads that were asked for, by id. There can be thousands. */
  readonly elsewhere = new Map<string, ThreadInfo>();
  /** Where each of the ways being tried stands. */
  attempts: AttemptStatus[] = [];
  /** The command that the settings name, and whether this host may run it. */
  standingCheck: { command: string; isAllowed: boolean } | undefined;
  /** Why the host cannot be reached. */
  problem: ErrorValue | undefined;

  /** Reads all of that again, and resolves once it is at least as new as the call. */
  readonly refresh = coalesced(() => this.#read());

  readonly #turned = new vscode.EventEmitter<TurnEvent>();
  readonly onTurn = this.#turned.event;

  readonly #supervisor: Supervisor;

  constructor(
    root: vscode.WorkspaceFolder,
    private readonly owner: FolderOwner,
  ) {
    this.id = root.uri.toString();
    this.name = root.name;
    this.uri = root.uri;
    this.#supervisor = new Supervisor(root, {
      log: owner.log,
      brings: async () => ({
        access: await owner.access(),
        check: this.standingCheck?.isAllowed ? this.standingCheck.command : undefined,
      }),
      answers: owner.answers(this),
      listeners: {
        changed: () => void this.refresh(),
        purged: () => owner.purged(),
        turn: (event) => this.#turned.fire(event),
        progress: (progress) => owner.progress(this, progress),
      },
      connecting: () => {
        // The next host may have no confinement.
        this.standingCheck = undefined;
        owner.changed(this);
      },
      connected: () => void this.refresh(),
      lost: (problem) => this.#forget(problem),
    });
  }

  /** Its store is there, but its host has not answered yet. */
  get loading(): boolean {
    return this.#supervisor.engaged && !this.status && !this.problem;
  }

  /** Runs an operation, and throws its error value as a `Failure`. The first call makes the folder's store. */
  async call<Name extends OperationName>(
    name: Name,
    params: Params<Name>,
    signal?: AbortSignal,
  ): Promise<Value<Name>> {
    return unwrap(await this.#supervisor.request(name, params, signal));
  }

  thread(idOrName: string | null | undefined): ThreadInfo | undefined {
    return (
      this.threads.find(({ id }) => id === idOrName) ??
      this.threads.find(({ name }) => name === idOrName) ??
      this.elsewhere.get(idOrName ?? "")
    );
  }

  titleOf(idOrName: string): string {
    return threadTitle(this.thread(idOrName) ?? { name: idOrName });
  }

  async threadsOf(owner: string): Promise<ThreadInfo[]> {
    const threads = await this.call("threads", { all: true, owner });
    for (const thread of threads) this.elsewhere.set(thread.id, thread);
    return threads;
  }

  uriOf(path: string): vscode.Uri {
    return vscode.Uri.joinPath(this.uri, path);
  }

  /** Undefined for what lies outside this folder. */
  pathOf(uri: vscode.Uri): string | undefined {
    if (uri.scheme !== this.uri.scheme) return undefined;
    return pathInside(this.uri.fsPath, uri.fsPath) || undefined;
  }

  reconfigure(): Promise<void> {
    return this.#supervisor.reconfigure();
  }

  async restart(): Promise<void> {
    await this.#supervisor.restart();
    await this.refresh();
  }

  dispose(): void {
    this.#supervisor.dispose();
    this.#turned.dispose();
  }

  async #read(): Promise<void> {
    const before = this.status;
    try {
      [this.status, this.threads, this.attempts, this.owners] = await Promise.all([
        this.call("status", {}),
        this.call("threads", { all: true, owner: "" }),
        this.call("attempts", {}),
        this.call("owners", {}),
      ]);
    } catch (error) {
      return this.#forget(toErrorValue(error));
    }
    this.problem = undefined;
    if (before && hasMoved(before, this.status)) this.owner.moved(this, before.threadId);
    this.owner.changed(this);
  }

  #forget(problem: ErrorValue | undefined): void {
    this.status = undefined;
    this.threads = [];
    this.attempts = [];
    this.owners = [];
    this.problem = problem;
    this.owner.changed(this);
  }
}

function hasMoved(before: Status, now: Status): boolean {
  if (before.threadId !== now.threadId || before.visiting !== now.visiting) return true;
  return now.visiting && before.capture !== now.capture;
}
