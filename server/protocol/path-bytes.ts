import { isUtf8 } from "node:buffer";

const ESCAPE_BASE = 0xdc00;

/**
 * Reads a file name or path as text. A byte that is not valid UTF-8 becomes a lone surrogate, from U+DC80
 * to U+DCFF, which JSON keeps and {@link encodePath} turns back into that byte.
 */
export function decodePath(bytes: Buffer): string {
  const text = bytes.toString("utf8");
  if (!text.includes("\ufffd")) return text;
  let path = "";
  for (let at = 0; at < bytes.length; ) {
    const length = [1, 2, 3, 4].find((candidate) => isUtf8(bytes.subarray(at, at + candidate)));
    path +=
      length === undefined
        ? String.fromCharCode(ESCAPE_BASE + bytes.readUInt8(at))
        : bytes.toString("utf8", at, at + length);
    at += length ?? 1;
  }
  return path;
}

export function encodePath(path: string): Buffer {
  if (!hasRawBytes(path)) return Buffer.from(path);
  return Buffer.concat(
    Array.from(path, (character) =>
      hasRawBytes(character) ? Buffer.of(character.charCodeAt(0) - ESCAPE_BASE) : Buffer.from(character),
    ),
  );
}

/** A path in the form that `node:fs` takes. */
export function systemPath(path: string): string | Buffer {
  return hasRawBytes(path) ? encodePath(path) : path;
}

function hasRawBytes(path: string): boolean {
  return /[\udc80-\udcff]/u.test(path);
}
