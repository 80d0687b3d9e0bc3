import type { agentOperations } from "../../protocol/operations/agents.ts";
import type { Handlers } from "../workspace/context.ts";

export const agentHandlers: Handlers<typeof agentOperations> = {};
