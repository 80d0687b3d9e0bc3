import type { knowledgeOperations } from "../../protocol/operations/knowledge.ts";
import type { Handlers } from "../../workspace/context.ts";
import { searchHistory } from "./search-history.ts";
import { searchKnowledge } from "./search-knowledge.ts";
import { addKnowledge, listKnowledge, removeKnowledge } from "./sources.ts";

/** The documents that agents can search, and the search of history. */
export const knowledgeHandlers: Handlers<typeof knowledgeOperations> = {
  addKnowledge,
  removeKnowledge,
  knowledge: listKnowledge,
  searchKnowledge,
  searchHistory,
};
