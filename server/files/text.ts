import { isUtf8 } from "node:buffer";

/** A file's text, with its line endings as they are. Undefined for a binary file. */
export function textOf(bytes: Buffer): string | undefined {
  const wide = markedUtf16(bytes);
  if (wide !== undefined) return wide;
  return bytes.includes(0) ? undefined : bytes.toString(isUtf8(bytes) ? "utf8" : "latin1");
}

/** The text, if the bytes begin with UTF-16's byte order mark. */
export function markedUtf16(bytes: Buffer): string | undefined {
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  return encoding && new TextDecoder(encoding).decode(bytes);
}
