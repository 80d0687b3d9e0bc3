import { encodeLike, roundTrips } from "../../../base/text.ts";
import { type TextFile, withPlainEndings } from "./reading.ts";

/** A stretch of a text, by offsets. */
export interface Span {
  start: number;
  end: number;
}

/** The file with each `old` replaced and every other byte as it was. Undefined where that cannot be done. */
export function editedBytes({ bytes, text }: TextFile, old: string, replacement: string): Buffer | undefined {
  const spans = findAll(text, old);
  if (roundTrips(bytes, text)) return encodeLike(bytes, replaceSpans(text, spans, replacement));
  // ASCII is the same in legacy encodings, so it can be replaced in the bytes themselves. The exception is
  // what follows another byte: in Shift JIS that may be the second half of a character.
  const touched = spans.map(({ start, end }) => text.slice(Math.max(0, start - 1), end)).join("");
  if (/\P{ASCII}/u.test(touched + replacement) || bytes.includes(0)) return undefined;
  const raw = bytes.toString("latin1");
  return Buffer.from(replaceSpans(raw, findAll(raw, old), replacement), "latin1");
}

/** Every place where `old` stands, whatever line endings each side has. Places may overlap. */
export function findAll(text: string, old: string): Span[] {
  const plain = withPlainEndings(text);
  const wanted = old.replaceAll("\r\n", "\n");
  const starts: number[] = [];
  for (let at = plain.indexOf(wanted); at >= 0; at = plain.indexOf(wanted, at + 1)) starts.push(at);
  const [toStart, toEnd] = [offsetsIn(text), offsetsIn(text)];
  return starts.map((at) => ({ start: toStart(at), end: toEnd(at + wanted.length) }));
}

/** Puts `replacement` at each span that overlaps no earlier one. Its lines get the endings of those they replace. */
export function replaceSpans(text: string, spans: Span[], replacement: string): string {
  const ending = text.includes("\n") ? /\r?\n/g : /\r/g;
  const lastEnding = text.match(ending)?.at(-1) ?? "\n";
  const lines = replacement.split(/\r?\n/);
  let result = "";
  let done = 0;
  let next: RegExpExecArray | null | undefined;
  for (const { start, end } of spans) {
    if (start < done) continue;
    const replaced = text.slice(start, end);
    const before = { lines: replaced.split(ending), endings: replaced.match(ending) ?? [] };
    if (next === undefined || (next !== null && next.index < start)) {
      ending.lastIndex = start;
      next = ending.exec(text);
    }
    result += text.slice(done, start) + joinLike(lines, before, next?.[0] ?? lastEnding);
    done = end;
  }
  return result + text.slice(done);
}

/** In a file of mixed endings, a line that the edit repeats unchanged keeps its own. */
function joinLike(lines: string[], before: { lines: string[]; endings: string[] }, usual: string): string {
  let cursor = 0;
  const mixed = new Set(before.endings).size > 1;
  const endingOf = (line: string, at: number): string => {
    if (!mixed) return usual;
    const same = before.lines.indexOf(line, cursor);
    if (same >= 0) cursor = same + 1;
    return before.endings[same] ?? before.endings[Math.min(at, before.endings.length - 1)] ?? usual;
  };
  return lines.map((line, at) => (at === lines.length - 1 ? line : line + endingOf(line, at))).join("");
}

/** Maps rising offsets in the text with plain endings to offsets in the text itself. */
function offsetsIn(text: string): (plainOffset: number) => number {
  let dropped = 0;
  let pair = text.indexOf("\r\n");
  return (plainOffset) => {
    for (; pair >= 0 && pair < plainOffset + dropped; pair = text.indexOf("\r\n", pair + 2)) dropped++;
    return plainOffset + dropped;
  };
}
