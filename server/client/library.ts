import { resolve } from "node:path";
import type { Caller, Notifications } from "../protocol/connection.ts";
import type { Result } from "../protocol/errors.ts";
import { methodOf } from "../protocol/methods.ts";
import { type OperationName, operationNames, type Params, type Value } from "../protocol/table.ts";
import { accessFrom } from "./access.ts";
import { Channel } from "./channel.ts";
import type { Responders } from "./responders.ts";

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
  const { env = { ...process.env }, access, agent, sandboxes, respond = {} } = options;
  const listeners = new Set<{ method: string; listener(params: unknown): void }>();
  const channel = new Channel(resolve(folder), env, {
    caller: { access: { ...accessFrom(env), ...access }, agent, sandboxes, listens: true },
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
