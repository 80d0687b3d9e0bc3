import * as z from "zod";
import { wholeCharacters } from "../shorten.ts";
import type { FileNote } from "../tool-environment.ts";
import { holdForNotes, notUtf8, preserve, replaceFile, requireChangeable } from "./files/changing.ts";
import { nearMiss } from "./files/near-miss.ts";
import { pathParameter, resolveToWrite } from "./files/paths.ts";
import { lineAt, readText, withPlainEndings } from "./files/reading.ts";
import { editedBytes, findAll, type Span } from "./files/replace.ts";
import { knownVersion, versionOf } from "./files/seen.ts";
import { defineTool, ToolError } from "./tool.ts";

/** Past this many places, working out the line of each costs more than it tells. */
const LOCATED_SPANS = 20;

export const editFile = defineTool({
  name: "edit_file",
  description:
    "Replace one exact piece of a file's text. `old` must occur exactly once, indentation included, so add " +
    "neighbouring lines until it does. Write line breaks as \\n: the file keeps its own line endings and encoding.",
  parameters: {
    path: pathParameter,
    old: z.string().min(1).describe("The text to replace, copied from the file."),
    new: z.string().describe("The text to put in its place. Empty to delete it."),
    all: z.boolean().optional().describe("Replace every occurrence of `old`."),
  },
  async run(args, context) {
    const place = await resolveToWrite(context.sandbox, args.path);
    const { path } = place;
    await requireChangeable(context, place, "Edit");
    const file = await readText(place);
    const old = wholeCharacters(args.old);
    const spans = findAll(file.text, old);
    if (spans.length === 0) throw notFound(path, file.text, args.old);
    if (spans.length > 1 && !args.all) {
      const problem = `\`old\` is not unique: it occurs ${spans.length} times in ${path}, ${atLines(file.text, spans)}.`;
      throw new ToolError(
        "failed",
        `${problem} Nothing was changed. Add neighbouring lines, or set \`all\`.`,
      );
    }
    const bytes = editedBytes(file, old, wholeCharacters(args.new));
    if (!bytes) throw notUtf8(place);
    await holdForNotes(context, place, (note) => touches(note, file.text, spans));
    const known = await knownVersion(context, path);
    await preserve(context, place, file.bytes);
    const remark = replaceFile(context, place, file.bytes, bytes);

    // An edit shows the model nothing of what others changed elsewhere in the file.
    const upToDate = known === undefined || known === versionOf(file.bytes);
    const warning = upToDate ? "" : " Other parts of the file have changed since you read it.";
    return {
      output: `Edited ${path} ${atLines(file.text, spans)}.${warning}${remark}`,
      files: [upToDate ? { path, version: versionOf(bytes) } : { path }],
    };
  },
});

function notFound(path: string, text: string, old: string): ToolError {
  const advice = nearMiss(withPlainEndings(text), old) ?? "Read the file again and copy the text exactly.";
  return new ToolError("failed", `\`old\` was not found in ${path}. Nothing was changed. ${advice}`);
}

function atLines(text: string, spans: Span[]): string {
  const lines = [...new Set(spans.slice(0, LOCATED_SPANS).map(({ start }) => lineAt(text, start)))];
  return `at line ${lines.join(", ")}${spans.length > LOCATED_SPANS ? " and more" : ""}`;
}

function touches({ symbol }: FileNote, text: string, spans: Span[]): boolean {
  if (!symbol || spans.length > LOCATED_SPANS) return true;
  return spans.some(
    ({ start, end }) => lineAt(text, start) <= symbol.endLine && lineAt(text, end - 1) >= symbol.startLine,
  );
}
