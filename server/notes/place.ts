import type { Found, Spot, SymbolInfo } from "../protocol/notes.ts";
import type { NoteRevision } from "../protocol/records.ts";
import { type Definition, infoOf } from "./outline.ts";
import type { Sources, Version } from "./sources.ts";

/** A symbol or some lines in one version of a file, or that whole file. It is plain data, and can be cached on disk. */
export interface Place extends Version {
  symbol?: SymbolInfo & Pick<Definition, "start" | "nameStart" | "end" | "broken">;
  lines?: LineRange;
}

/** Counted from 1, and both included. */
export interface LineRange {
  start: number;
  end: number;
}

/** What speaks against a place that was found. */
export interface Doubts {
  /** It has neither the name nor the code that it had, or too little of them to count. */
  onlyAlike?: boolean;
  /** It convinces, but not by much. */
  weak?: boolean;
  /** It may be something else that reads alike, so a person should look. */
  doubtful?: boolean;
}

/** Where a place is after a change. */
export type Outcome =
  | (Doubts & {
      place: Place;
      /** Missing when it is the same code under the same name in the same file. */
      found?: Found;
      /** The names of functions that were split off it. */
      extracted?: string[];
    })
  | { place?: undefined; candidates: Place[] };

export function placeIn({ path, blob }: Version, symbol: Definition | undefined): Place {
  if (!symbol) return { path, blob };
  const { start, nameStart, end, broken } = symbol;
  return { path, blob, symbol: { ...infoOf(symbol), start, nameStart, end, broken } };
}

/** What a revision alone says of its place, when the contents are gone. It can be found again by its name. */
export function unreadable({
  path,
  line = 1,
  column = 1,
  symbol: name,
  endLine,
}: NonNullable<NoteRevision["anchor"]>): Place {
  const file = { path, blob: "0".repeat(40) };
  if (endLine !== undefined) return { ...file, lines: { start: line, end: endLine } };
  if (name === undefined) return file;
  const extent = { startLine: line, endLine: line, start: 0, nameStart: 0, end: 0, broken: false };
  return { ...file, symbol: { name, container: "", kind: "function", line, column, ...extent } };
}

export function spotOf({ path, symbol, lines }: Place): Spot {
  if (lines) return { path, line: lines.start, endLine: lines.end, symbol: null };
  if (!symbol) return { path, line: null, symbol: null };
  return { path, line: symbol.line, symbol: symbol.name, container: symbol.container, column: symbol.column };
}

/** Undefined for a whole file. */
export function rangeOf({ symbol, lines }: Place): LineRange | undefined {
  return symbol ? { start: symbol.startLine, end: symbol.endLine } : lines;
}

export async function textOf(sources: Sources, { blob, symbol, lines }: Place): Promise<string> {
  const text = await sources.text(blob);
  return lines
    ? text
        .split("\n")
        .slice(lines.start - 1, lines.end)
        .join("\n")
    : text.slice(symbol?.start, symbol?.end);
}

export function anchorOn({ path, symbol, lines }: Place): NoteRevision["anchor"] {
  if (lines) return { path, line: lines.start, endLine: lines.end };
  return { path, line: symbol?.line, column: symbol?.column, symbol: symbol?.name };
}
