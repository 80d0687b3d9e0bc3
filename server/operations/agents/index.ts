import type { agentOperations } from "../../protocol/operations/agents.ts";
import type { Handlers } from "../../workspace/context.ts";
import { agentEvent } from "./agent-event.ts";
import { agents, connectAgent, disconnectAgent } from "./connect.ts";

export const agentHandlers: Handlers<typeof agentOperations> = {
  agentEvent,
  agents,
  connectAgent,
  disconnectAgent,
};
