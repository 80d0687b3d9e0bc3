import type { agentOperations } from "../../protocol/operations/agents.ts";
import type { Handlers } from "../../workspace/context.ts";
import { agents, connectAgent, disconnectAgent } from "./connect.ts";
import { agentEvent } from "./hook-events.ts";

/** Other makers' agents: installing their hooks, and recording what the hooks report. */
export const agentHandlers: Handlers<typeof agentOperations> = {
  agentEvent,
  agents,
  connectAgent,
  disconnectAgent,
};
