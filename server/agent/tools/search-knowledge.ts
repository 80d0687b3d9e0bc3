import { z } from "zod";
import { defineTool } from "./tool.ts";

export const searchKnowledge = defineTool({
  name: "search_knowledge",
  description:
    "Search the documents that the user added from outside the project, such as specifications and guides. " +
    "It returns the best passages with their sources.",
  parameters: { query: z.string().min(1).describe("A few keywords.") },
  run: ({ query }, { search }) => search.knowledge(query),
});
