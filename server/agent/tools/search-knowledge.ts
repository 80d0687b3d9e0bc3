import * as z from "zod";
import type { SearchHit } from "../tool-environment.ts";
import { defineTool } from "./tool.ts";

export const searchKnowledge = defineTool({
  name: "search_knowledge",
  description:
    "Search the documents that the user added from outside the project, such as specifications and guides. " +
    "It returns the best passages with their sources.",
  parameters: { query: z.string().min(1).describe("A few keywords.") },
  run: async ({ query }, { search }) => describeHits(await search.knowledge(query)),
});

export function describeHits(hits: SearchHit[]): string {
  return hits.map(({ source, text }) => `[${source}]\n${text}`).join("\n\n") || "Nothing was found.";
}
