import { decodeText } from "../base/text.ts";

/** A file's text as an editor shows it, with `\n` for every line ending. Undefined for a binary file. */
export function editorText(bytes: Buffer): string | undefined {
  return decodeText(bytes)?.replace(/\r\n?/g, "\n");
}

export function countLines(text: string): number {
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}
