import type { knowledgeOperations } from "../../protocol/operations/knowledge.ts";
import type { Handlers } from "../workspace/context.ts";

export const knowledgeHandlers: Handlers<typeof knowledgeOperations> = {};
