/** Files as lines, in a form that gives back their exact bytes whatever their encoding and line endings. */
import { diffArrays } from "diff";
import { decodeText } from "../base/text.ts";

export interface FileText {
  /** Each has its own ending. Outside UTF-16, a character here stands for one byte. */
  lines: string[];
  encoding: "latin1" | "utf-8-bom" | "utf-16le" | "utf-16be";
}

/** At line `start` of the old text, `removed` lines gave way to `added` ones, at line `newStart` of the new. */
export interface Edit {
  start: number;
  removed: number;
  newStart: number;
  added: number;
}

const MAX_BYTES = 2 * 1024 * 1024;
/** Past this many changed lines, all from the first difference to the last is one edit. */
const MAX_CHANGED_LINES = 2000;

const LINE = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;
const ENDING = /\r?\n$|\r$/;
const UTF8_MARK = "\xef\xbb\xbf";
const utf16Marks = { fffe: "utf-16le", feff: "utf-16be" } as const;

/** Undefined for a file that is binary or too large. */
export function textOf(bytes: Buffer): FileText | undefined {
  if (bytes.length > MAX_BYTES || decodeText(bytes) === undefined) return undefined;
  if (bytes.toString("latin1", 0, 3) === UTF8_MARK)
    return { lines: bytes.toString("latin1", 3).match(LINE) ?? [], encoding: "utf-8-bom" };
  const mark = bytes.toString("hex", 0, 2);
  if (mark !== "fffe" && mark !== "feff")
    return { lines: bytes.toString("latin1").match(LINE) ?? [], encoding: "latin1" };
  if (bytes.length % 2 === 1) return undefined;
  const units = Buffer.from(bytes.subarray(2));
  if (mark === "feff") units.swap16();
  return { lines: units.toString("utf16le").match(LINE) ?? [], encoding: utf16Marks[mark] };
}

/** A last line that has come to stand before others gets an ending. */
export function bytesOf({ lines, encoding }: FileText): Buffer {
  const ending = ENDING.exec(lines.find((line) => ENDING.test(line)) ?? "")?.[0] ?? "\n";
  const text = lines.map((line, at) => (at === lines.length - 1 || ENDING.test(line) ? line : line + ending));
  if (encoding === "latin1") return Buffer.from(text.join(""), "latin1");
  if (encoding === "utf-8-bom") return Buffer.from(UTF8_MARK + text.join(""), "latin1");
  const bytes = Buffer.from(`\ufeff${text.join("")}`, "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** Some lines, for people to read. */
export function readable(text: FileText): string {
  return decodeText(bytesOf(text)) ?? "";
}

/** The ending that all of these lines have, if they agree. */
export function commonEnding(lines: readonly string[]): string | undefined {
  const [first, second] = new Set(lines.flatMap((line) => ENDING.exec(line)?.[0] ?? []));
  return second === undefined ? first : undefined;
}

export function withEnding(line: string, ending: string): string {
  return line.replace(ENDING, ending);
}

export function withoutEnding(line: string): string {
  return line.replace(ENDING, "");
}

/** The edits that lead from some lines to others, in order. No two of them touch. */
export function editsBetween(from: readonly string[], to: readonly string[]): Edit[] {
  const shortest = Math.min(from.length, to.length);
  let [head, tail] = [0, 0];
  while (head < shortest && from[head] === to[head]) head++;
  while (head + tail < shortest && from.at(-1 - tail) === to.at(-1 - tail)) tail++;
  const [before, after] = [from.slice(head, from.length - tail), to.slice(head, to.length - tail)];
  if (before.length + after.length === 0) return [];

  const parts =
    before.length > 0 && after.length > 0 && diffArrays(before, after, { maxEditLength: MAX_CHANGED_LINES });
  if (!parts) return [{ start: head, removed: before.length, newStart: head, added: after.length }];
  const edits: Edit[] = [];
  let [start, newStart] = [head, head];
  let open: Edit | undefined;
  for (const { added, removed, count } of parts) {
    if (!added && !removed) open = undefined;
    else {
      if (!open) edits.push((open = { start, removed: 0, newStart, added: 0 }));
      open[added ? "added" : "removed"] += count;
    }
    if (!added) start += count;
    if (!removed) newStart += count;
  }
  return edits;
}
