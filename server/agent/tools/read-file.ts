import * as z from "zod";
import { isImagePath } from "../../protocol/limits.ts";
import { roomFor } from "../context-window.ts";
import { describeNotes } from "../notices.ts";
import { pathParameter, resolveToRead } from "./files/paths.ts";
import { encodingWarning, excerpt, readExisting, readText } from "./files/reading.ts";
import { versionOf } from "./files/seen.ts";
import { defineTool, requireApproval, showImage } from "./tool.ts";

export const readFile = defineTool({
  name: "read_file",
  description:
    "Read a text file or look at an image, with any notes that are attached to its code. A long file comes in parts, and the " +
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
    if (isImagePath(place.path)) {
      const bytes = await readExisting(place);
      const images = [showImage(context, bytes, place.path)];
      return {
        output: `The image ${place.path}.`,
        images,
        files: [{ path: place.path, version: versionOf(bytes) }],
      };
    }
    const file = await readText(place);
    const { text, part } = excerpt(context.sandbox.hide(file.text), {
      start: start_line,
      end: end_line,
      room: roomFor(context.facts),
    });
    const shown = text + encodingWarning(file);
    const notes = await context.notes.inFile(place.path);
    return {
      output: notes.length > 0 ? `${shown}\n${describeNotes(notes)}` : shown,
      files: [{ path: place.path, version: versionOf(file.bytes), part }],
      ...(notes.length > 0 && { notes: notes.map(({ revision }) => revision) }),
    };
  },
});
