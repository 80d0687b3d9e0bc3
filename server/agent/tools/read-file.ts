import * as z from "zod";
import { describeNotes } from "../note-text.ts";
import { pathParameter, placeToRead } from "./paths.ts";
import { readText, versionOf } from "./reading.ts";
import { withPlainEndings } from "./replace.ts";
import { defineTool, requireApproval, ToolError } from "./tool.ts";

const MAX_LINES = 2000;
const MAX_CHARACTERS = 40_000;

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
    const place = await placeToRead(context.sandbox, path);
    if (place.leftOut === "ignored" || place.leftOut === "protected") {
      const title = "Send this ignored file to the model? It may hold secrets.";
      await requireApproval(context, { title, subject: place.path });
    }
    const { text, bytes } = await readText(place);
    const notes = await context.notes.inFile(place.path);
    return {
      output: [excerpt(text, start_line, end_line), ...(notes.length > 0 ? [describeNotes(notes)] : [])].join(
        "\n",
      ),
      files: [{ path: place.path, version: versionOf(bytes) }],
      ...(notes.length > 0 && { notes: notes.map(({ revision }) => revision) }),
    };
  },
});

/** As many of the asked lines as one result can hold, with a marker that says what is missing. */
export function excerpt(text: string, start = 1, end = Number.POSITIVE_INFINITY): string {
  if (text === "") return "[The file is empty.]";
  const lines = withPlainEndings(text).split(/(?<=\n)/);
  if (start > Math.min(end, lines.length)) {
    throw new ToolError("failed", `That range is empty: the file has ${lines.length} lines.`);
  }
  const asked = lines.slice(start - 1, Math.min(end, start - 1 + MAX_LINES));
  let size = 0;
  const shown = asked.filter((line) => (size += line.length) <= MAX_CHARACTERS);
  if (shown.length === lines.length) return shown.join("");
  if (shown.length === 0) {
    const [line = ""] = asked;
    const marker = `[Truncated: line ${start} of ${lines.length} has ${line.length} characters.]`;
    return `${line.slice(0, MAX_CHARACTERS)}\n${marker}`;
  }
  const last = start + shown.length - 1;
  const more = last < Math.min(end, lines.length) ? ` Truncated: go on with start_line ${last + 1}.` : "";
  return `${shown.join("")}\n[Lines ${start} to ${last} of ${lines.length}.${more}]`;
}
