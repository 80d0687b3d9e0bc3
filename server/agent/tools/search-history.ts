import * as z from "zod";
import { describeHits } from "./search-knowledge.ts";
import { defineTool } from "./tool.ts";

export const searchHistory = defineTool({
  name: "search_history",
  description:
    "Search earlier work on this project: the prompts, answers and notes of other threads, and the reasons " +
    "why approaches were dropped. Use it before you propose something that may have been tried.",
  parameters: { query: z.string().min(1).describe("A few keywords.") },
  run: async ({ query }, { search }) => describeHits(await search.history(query)),
});
