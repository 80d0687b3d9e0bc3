import { stripVTControlCharacters } from "node:util";

type Paint = (text: string) => string;

export type Style = Record<"bold" | "dim" | "red" | "green" | "yellow" | "cyan", Paint>;

export const style = styleFor(process.stdout);
export const stderrStyle = styleFor(process.stderr);

/** Control characters, and those that reorder what is shown, could make a terminal lie. */
const UNSAFE = /[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Text from a user, a file or a model, safe for a terminal. It keeps its lines and tabs. */
export function plain(text: string): string {
  return text
    .replaceAll("\r\n", "\n")
    .replace(UNSAFE, (char) => ("\n\t".includes(char) ? char : escaped(char)));
}

/** The same on one line, for a name, a path or a label, cut to `width` characters. */
export function line(text: string, width = Infinity): string {
  const safe = text.replace(UNSAFE, escaped);
  return safe.length > width ? `${safe.slice(0, width - 1).replace(/[\ud800-\udbff]$/, "")}…` : safe;
}

/** Rows with their cells lined up. The last cell of a row runs free. */
export function columns(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, widthOf(cell))));
  const pad = (cell: string, index: number): string =>
    cell + " ".repeat((widths[index] ?? 0) - widthOf(cell));
  return rows
    .map((row) =>
      row
        .map(pad)
        .filter((_, index) => widths[index])
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** Empty lines stay empty. */
export function indent(text: string): string {
  return text.replace(/^(?=.)/gm, "  ");
}

/** Joins the parts that are there. */
export function lines(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join("\n");
}

const WIDE =
  /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\p{Emoji_Presentation}]/gu;

function widthOf(cell: string): number {
  return stripVTControlCharacters(cell).replace(/\p{M}/gu, "").replace(WIDE, "  ").length;
}

function escaped(char: string): string {
  const json = JSON.stringify(char).slice(1, -1);
  return json === char ? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}` : json;
}

function styleFor(stream: NodeJS.WriteStream): Style {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  const coloured = !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY && TERM !== "dumb");
  const paint =
    (on: number, off: number): Paint =>
    (text) =>
      coloured && text ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  return {
    bold: paint(1, 22),
    dim: paint(2, 22),
    red: paint(31, 39),
    green: paint(32, 39),
    yellow: paint(33, 39),
    cyan: paint(36, 39),
  };
}
