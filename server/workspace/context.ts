import type * as z from "zod";
import type { ModelAccess } from "../protocol/caller.ts";
import type { ClientRequestName, ClientRequests, Notifications } from "../protocol/connection.ts";
import { Failure } from "../protocol/errors.ts";
import type { AgentSearch } from "../protocol/find-agent.ts";
import { requireAgentName } from "../protocol/find-agent.ts";
import { OWN_AGENT } from "../protocol/hosted-agents.ts";
import type { Operation } from "../protocol/operation.ts";
import type { Author } from "../protocol/records.ts";
import type { Workspace } from "./workspace.ts";

/** What every use case is handed. */
export interface Context {
  workspace: Workspace;
  client: Client;
  /** Aborted when the caller cancels or the host stops, and not when the caller goes away. */
  signal: AbortSignal;
  /** The caller's own id for the turn that it begins. */
  request?: string;
}

/** A window, a command line, a hook or a program, as the use cases see it. */
export interface Client {
  readonly author: Author;
  readonly access: ModelAccess;
  readonly sandboxes: readonly ("workspace" | "scratch")[];
  /** Its standing check. */
  readonly check?: string;
  /** Aborted when it goes away. */
  readonly closed: AbortSignal;
  serves(name: ClientRequestName): boolean;
  /** Rejects if the client fails, goes away, or `signal` is aborted first. */
  request<Name extends ClientRequestName>(
    name: Name,
    params: ClientRequests[Name]["params"],
    signal?: AbortSignal,
  ): Promise<ClientRequests[Name]["result"]>;
  notify<Name extends keyof Notifications>(name: Name, params: Notifications[Name]): void;
}

/** The use cases behind some rows of the table of operations. */
export type Handlers<Rows extends Record<keyof Rows, Operation>> = {
  [Name in keyof Rows]: (
    context: Context,
    params: z.output<Rows[Name]["params"]>,
  ) => Exclude<Rows[Name]["value"], undefined> | Promise<Exclude<Rows[Name]["value"], undefined>>;
};

export function requireSandbox(client: Client, kind: Client["sandboxes"][number]): void {
  if (client.sandboxes.includes(kind)) return;
  throw new Failure(
    "sandbox_required",
    `This needs a ${kind} sandbox to restore files into, and the workspace was opened without one.`,
    `Open it with the "${kind}" sandbox.`,
  );
}

/** Where this caller's hosted agents are looked for. */
export function agentSearch({ workspace, client }: Context): AgentSearch {
  return { ...client.access, home: workspace.home };
}

/** Refuses a name that is no agent's. Whether its program is there shows in its turn, which keeps the prompt. */
export function requireAgent(context: Context, agent: string | undefined, isStub: boolean): void {
  if (agent === undefined || agent === OWN_AGENT) return;
  requireAgentName(agent, agentSearch(context));
  if (isStub) throw stubNeedsOwnAgent();
}

export function stubNeedsOwnAgent(): Failure {
  return new Failure(
    "egress_policy_unsupported",
    "An outside agent needs the network, so it cannot run on a stub thread.",
    "Fork without the stub mode, or with `--agent forkpoint`.",
  );
}
