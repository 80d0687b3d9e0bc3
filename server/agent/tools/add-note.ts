import * as z from "zod";
import { limits } from "../../protocol/limits.ts";
import { pathParameter, resolveToWrite } from "./files/paths.ts";
import { defineTool } from "./tool.ts";

export const addNote = defineTool({
  name: "add_note",
  description:
    "Attach a note to a function, class or file, without changing the file. It follows that code through " +
    "renames and moves, and is shown to whoever reads it later. Use it sparingly, for what the code cannot say.",
  parameters: {
    path: pathParameter,
    line: z
      .number()
      .int()
      .min(1)
      .optional()
      .describe("A line of the symbol, as search_files numbers it. Without it, the note is on the file."),
    text: z.string().min(1).max(limits.note),
    kind: z.enum(["constraint", "rationale", "todo"]).optional().describe("rationale by default."),
  },
  async run({ path, line, text, kind = "rationale" }, { sandbox, notes }) {
    const place = await resolveToWrite(sandbox, path);
    const { symbol, revision } = await notes.add({ path: place.path, line, text, kind });
    return {
      output: `Added the note to ${symbol ? `${symbol.name} in ` : ""}${place.path}.`,
      notes: [revision],
    };
  },
});
