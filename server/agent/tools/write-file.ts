import * as z from "zod";
import { HIDDEN } from "../secrets.ts";
import { clearChange, holdForNotes, preserve, refuseIfChanged, replaceFile } from "./changing.ts";
import { pathParameter, placeToWrite } from "./paths.ts";
import { readBytes, versionOf } from "./reading.ts";
import { defineTool, ToolError } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  description:
    "Create a file, with any missing folders, or replace the whole of one. To change part of a file use " +
    "edit_file, which keeps its encoding and line endings. Refused if the file changed since you last read it.",
  parameters: { path: pathParameter, content: z.string().describe("The file's complete text.") },
  async run({ path, content }, context) {
    const place = await placeToWrite(context.sandbox, path);
    await clearChange(context, place, "Write");
    const present = await readBytes(place);
    const bytes = Buffer.from(content);
    const files = [{ path: place.path, version: versionOf(bytes) }];
    if (present?.equals(bytes)) return { output: `${place.path} already holds that text.`, files };
    if (present) {
      refuseIfChanged(context, place, present);
      if (content.includes(HIDDEN) && !present.includes(HIDDEN)) {
        const problem = `Refused: ${HIDDEN} stands for text that you were not shown, which this would erase.`;
        throw new ToolError("refused", `${problem} Use edit_file on the other lines.`);
      }
      await holdForNotes(context, place);
      await preserve(context, place, present);
    }
    replaceFile(context, place, present, bytes);
    return { output: `${present ? "Replaced" : "Created"} ${place.path}.`, files };
  },
});
