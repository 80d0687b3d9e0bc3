import * as z from "zod";
import { describeNotes } from "../notices.ts";
import { pathParameter, resolveToRead } from "./files/paths.ts";
import { encodingWarning, excerpt, readText } from "./files/reading.ts";
import { versionOf } from "./files/seen.ts";
import { defineTool, requireApproval } from "./tool.ts";

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a text file, with any notes that are attached to its code. A long file comes in parts, and the " +
    "result says which line to go on from. Reading a file that git ignores needs the user's approval.",
  parameters: {
    path: pathParameter,
    start_line: z.number().int().min(1).optional().describe("The first line to read, counted from 1."),
    end_line: z.number().int().min(1).optional().describe("The last line to read."),
  },
  async run({ path, start_line, end_line }, context) {
    const place = await resolveToRead(context.sandbox, path);
    if (place.leftOut === "ignored" || place.leftOut === "protected") {
      const title = "Send this ignored file to the model? It may hold secrets.";
      await requireApproval(context, { title, subject: place.path });
    }
    const file = await readText(place);
    const shown = excerpt(context.sandbox.hide(file.text), start_line, end_line) + encodingWarning(file);
    const notes = await context.notes.inFile(place.path);
    return {
      output: notes.length > 0 ? `${shown}\n${describeNotes(notes)}` : shown,
      files: [{ path: place.path, version: versionOf(file.bytes) }],
      ...(notes.length > 0 && { notes: notes.map(({ revision }) => revision) }),
    };
  },
});
