import * as z from "zod";
import { decodeText, encodeLike, roundTrips } from "../../base/text.ts";
import { HIDDEN, PURGED } from "../../protocol/keys.ts";
import { wholeCharacters } from "../shorten.ts";
import {
  holdForNotes,
  notUtf8,
  preserve,
  refuseIfChangedSinceRead,
  replaceFile,
  requireChangeable,
} from "./files/changing.ts";
import { pathParameter, type ResolvedPath, resolveToWrite } from "./files/paths.ts";
import { readBytes } from "./files/reading.ts";
import { replaceSpans } from "./files/replace.ts";
import { firstUnreadLine, versionOf, wasShown } from "./files/seen.ts";
import { defineTool, ToolError } from "./tool.ts";

export const writeFile = defineTool({
  name: "write_file",
  description:
    "Create a file, with any missing folders, or replace the whole of one. To change part of a file use " +
    "edit_file. A file that you have read keeps its encoding and line endings. Refused if it changed since then.",
  parameters: { path: pathParameter, content: z.string().describe("The file's complete text.") },
  async run({ path, content }, context) {
    const place = await resolveToWrite(context.sandbox, path);
    await requireChangeable(context, place, "Write");
    const present = await readBytes(place);
    const bytes =
      present && (await wasShown(context, place.path))
        ? inFormOf(present, content, place)
        : Buffer.from(content);
    const files = [{ path: place.path, version: versionOf(bytes) }];
    if (present?.equals(bytes)) return { output: `${place.path} already holds that text.`, files };
    if (present) {
      await refuseIfChangedSinceRead(context, place, present);
      const unread = await firstUnreadLine(context, place.path);
      if (unread !== undefined) {
        const problem = `Refused: you have read only part of ${place.path}, and this would erase the rest.`;
        throw new ToolError("refused", `${problem} Use edit_file. You have not seen all of line ${unread}.`);
      }
      const mark = [HIDDEN, PURGED].find((each) => content.includes(each) && !present.includes(each));
      if (mark) {
        const problem = `Refused: ${mark} stands for text that you were not shown, which this would erase.`;
        throw new ToolError("refused", `${problem} Use edit_file on the other lines.`);
      }
      await holdForNotes(context, place);
      await preserve(context, place, present);
    }
    const remark = replaceFile(context, place, present, bytes);
    return { output: `${present ? "Replaced" : "Created"} ${place.path}.${remark}`, files };
  },
});

/** The model is shown text with LF and without an encoding, so what it gives back says nothing about either. */
function inFormOf(present: Buffer, content: string, place: ResolvedPath): Buffer {
  const before = decodeText(present);
  if (before !== undefined && !roundTrips(present, before)) throw notUtf8(place);
  if (before === undefined || content.startsWith("\uFEFF")) return Buffer.from(content);
  const text = wholeCharacters(content);
  const whole = { start: 0, end: before.length };
  return encodeLike(present, text.includes("\r") ? text : replaceSpans(before, [whole], text));
}
