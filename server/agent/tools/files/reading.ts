import { readFile, stat } from "node:fs/promises";
import { decodeText, roundTrips } from "../../../base/text.ts";
import type { FileUse } from "../../../protocol/conversation.ts";
import { systemCode } from "../../../protocol/errors.ts";
import { limits } from "../../../protocol/limits.ts";
import { ToolError } from "../tool.ts";
import type { ResolvedPath } from "./paths.ts";

const MAX_LINES = 2000;
const MAX_CHARACTERS = 40_000;

export interface TextFile {
  bytes: Buffer;
  text: string;
}

/** A regular file's bytes, or undefined if nothing is there. */
export async function readBytes({ path, absolute }: ResolvedPath): Promise<Buffer | undefined> {
  try {
    const stats = await stat(absolute);
    if (stats.isDirectory())
      throw new ToolError("failed", `${path || "."} is a folder. Use list_files on it.`);
    if (!stats.isFile()) throw new ToolError("failed", `${path} is not a regular file.`);
    if (stats.size > limits.fileBytes)
      throw new ToolError("failed", `${path} is too large: ${stats.size} bytes.`);
    return await readFile(absolute);
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}

export async function readExisting(place: ResolvedPath): Promise<Buffer> {
  const bytes = await readBytes(place);
  if (!bytes)
    throw new ToolError("failed", `${place.path} does not exist. Use list_files to find the right path.`);
  return bytes;
}

export async function readText(place: ResolvedPath): Promise<TextFile> {
  const bytes = await readExisting(place);
  const text = decodeText(bytes);
  if (text === undefined)
    throw new ToolError("failed", `${place.path} is a binary file of ${bytes.length} bytes.`);
  return { bytes, text };
}

/** A line to follow a file's text, where some of its bytes could not be read. Otherwise empty. */
export function encodingWarning({ bytes, text }: TextFile): string {
  return roundTrips(bytes, text)
    ? ""
    : "\n[This file is not valid UTF-8: \ufffd stands for bytes that cannot be read.]";
}

/** As many of the asked lines as one result can hold, with a marker that says what is missing. */
export function excerpt(
  text: string,
  { start = 1, end = Number.POSITIVE_INFINITY, room = MAX_CHARACTERS } = {},
): { text: string } & Pick<FileUse, "part"> {
  if (text === "") return { text: "[The file is empty.]" };
  const lines = withPlainEndings(text).split(/(?<=\n)/);
  const [total, limit] = [lines.length, Math.min(room, MAX_CHARACTERS)];
  if (start > Math.min(end, total))
    throw new ToolError("failed", `That range is empty: the file has ${total} lines.`);
  const asked = lines.slice(start - 1, Math.min(end, start - 1 + MAX_LINES));
  let size = 0;
  const shown = asked.filter((line) => (size += line.length) <= limit);
  if (shown.length === total) return { text: shown.join("") };
  const part = { start, end: start + shown.length - 1, total };
  if (shown.length === 0) {
    const [line = ""] = asked;
    const marker = `[Truncated: line ${start} of ${total} has ${line.length} characters.]`;
    return { text: `${line.slice(0, limit)}\n${marker}`, part };
  }
  const more = part.end < Math.min(end, total) ? ` Truncated: go on with start_line ${part.end + 1}.` : "";
  return { text: `${shown.join("")}\n[Lines ${start} to ${part.end} of ${total}.${more}]`, part };
}

/** The text with each line ending as LF. A lone CR counts as one only in a file that has no LF. */
export function withPlainEndings(text: string): string {
  return text.replace(text.includes("\n") ? /\r\n/g : /\r/g, "\n");
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(text.includes("\n") ? "\n" : "\r").length;
}
