import { resolve } from "node:path";
import type { Caller, Notifications } from "../protocol/connection.ts";
import { Failure, type Result, toErrorValue } from "../protocol/errors.ts";
import { methodOf } from "../protocol/methods.ts";
import { type OperationName, operationNames, type Params, type Value } from "../protocol/table.ts";
import { accessFrom } from "./access.ts";
import { attach } from "./attach.ts";
import { Link, type LinkOptions, type Responders } from "./link.ts";

export type { ErrorCode, ErrorValue, Result } from "../protocol/errors.ts";
export type { Notifications, OperationName, Params, Responders, Value };

export interface WorkspaceOptions {
  /** Read for `FORKPOINT_HOME` and the model's settings, and given to the agent's commands. By default this process's. */
  env?: Record<string, string | undefined>;
  /** Endpoints, MCP servers and instructions, in place of those that `env` names. */
  access?: Caller["access"];
  /** The agent that this program acts for. Without it, a person is the author. */
  agent?: string;
  /** The sandboxes that files may be restored into. By default both; with none, a fork gives `sandbox_required`. */
  sandboxes?: Caller["sandboxes"];
  /** A standing check, which runs in a scratch sandbox after each turn that changed files, until `close`. */
  check?: string;
  /** Answers the host's questions, such as `approve`. Without one, whatever would ask is refused. */
  respond?: Responders;
}

export interface CallOptions {
  /** Cancels the operation. */
  signal?: AbortSignal;
}

/** Each operation is a method that never rejects: a failure is a value. */
export type Operations = {
  [Name in OperationName]: (
    ...args: Record<string, never> extends Params<Name>
      ? [params?: Params<Name>, options?: CallOptions]
      : [params: Params<Name>, options?: CallOptions]
  ) => Promise<Result<Value<Name>>>;
};

export interface Workspace extends Operations {
  /** Listens until the returned function is called. It hears what happens once an operation has been called. */
  on<Name extends keyof Notifications>(
    name: Name,
    listener: (params: Notifications[Name]) => void,
  ): () => void;
  /** Leaves the host, which goes on for its other clients. A program can also just end. */
  close(): Promise<void>;
}

/** Opens a folder. Its host is started, and its store made, by the first operation. */
export async function openWorkspace(folder = ".", options: WorkspaceOptions = {}): Promise<Workspace> {
  const { env = { ...process.env }, access, agent, sandboxes, check, respond = {} } = options;
  const listeners = new Set<{ method: string; listener(params: unknown): void }>();
  const channel = new Channel(resolve(folder), env, {
    caller: { access: { ...accessFrom(env), ...access }, agent, sandboxes, check, listens: true },
    responders: respond,
    onNotification(method, params) {
      for (const entry of listeners) if (entry.method === method) entry.listener(params);
    },
  });
  const methods = operationNames.map((name) => [
    name,
    (params: unknown = {}, { signal }: CallOptions = {}) => channel.request(name, params, signal),
  ]);
  return {
    ...(Object.fromEntries(methods) as Operations),
    on(name, listener) {
      const entry = { method: methodOf(name), listener };
      listeners.add(entry);
      return () => void listeners.delete(entry);
    },
    close: () => channel.close(),
  };
}

const ATTEMPTS = 3;

/** A way to a folder's host that outlasts any one host process. It connects when first used. */
export class Channel {
  #link: Promise<Link> | undefined;
  #closed = false;

  constructor(
    private readonly folder: string,
    private readonly env: NodeJS.ProcessEnv,
    private readonly options: LinkOptions,
  ) {}

  /** Never rejects. A request is sent again only when it is known not to have run. */
  async request(name: string, params: unknown, signal?: AbortSignal): Promise<Result<unknown>> {
    try {
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const result = await (await this.#connect()).request(name, params, signal);
        if (result) return result;
      }
      throw new Failure(
        "host_unavailable",
        "Forkpoint's host keeps stopping.",
        "See host.log in the store's directory.",
      );
    } catch (error) {
      return { ok: false, error: toErrorValue(error) };
    }
  }

  async #connect(): Promise<Link> {
    const known = this.#link;
    const link = await known?.catch(() => undefined);
    if (this.#closed) throw new Failure("invalid_argument", "This workspace is closed.", "Open it again.");
    if (link?.usable) return link;
    // Another request may have begun to reconnect meanwhile.
    if (!this.#link || this.#link === known) {
      this.#link = attach(this.folder, this.env).then((socket) => new Link(socket, this.options));
    }
    return this.#link;
  }

  async close(): Promise<void> {
    this.#closed = true;
    (await this.#link?.catch(() => undefined))?.close();
  }
}
