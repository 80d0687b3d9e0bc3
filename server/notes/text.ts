import { isUtf8 } from "node:buffer";

/** A file's text as an editor shows it, with `\n` for every line ending. Undefined for a binary file. */
export function decodeText(bytes: Buffer): string | undefined {
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes);
  return text.includes("\0") ? undefined : text.replace(/\r\n?/g, "\n");
}

export function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  // Without a byte order mark, UTF-16 shows in the zero half of its first character.
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second)) return "utf-16be";
  return isUtf8(bytes) ? "utf-8" : "latin1";
}
