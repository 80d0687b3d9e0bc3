/**
 * The one reading of users' files as text. It is the web's "decode": a byte order mark chooses UTF-8 or
 * UTF-16, all else is UTF-8, and a byte that does not fit reads as U+FFFD. No encoding is guessed, because
 * an edit would write a wrong guess into the file.
 */
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding.js";

/** Without a byte order mark. Undefined for a binary file. `charset` is what a web server declared. */
export function decodeText(bytes: Uint8Array, charset?: string): string | undefined {
  const text = legacyHookDecode(bytes, charset);
  return isBinary(text) ? undefined : text;
}

/** Text as bytes, with the encoding and the byte order mark of `original`. */
export function encodeLike(original: Uint8Array, text: string): Buffer {
  const encoding = getBOMEncoding(original);
  if (encoding === null) return Buffer.from(text);
  const bytes = Buffer.from(`\ufeff${text}`, encoding === "utf-8" ? "utf8" : "utf16le");
  return encoding === "utf-16be" ? bytes.swap16() : bytes;
}

/** Whether `text`, decoded from `bytes`, gives them back. It does not for Shift JIS, say, or a stray byte. */
export function roundTrips(bytes: Uint8Array, text: string): boolean {
  return encodeLike(bytes, text).equals(bytes);
}

/** Control characters, apart from white space, the escape of a colour code and the end mark of a DOS file. */
// oxlint-disable-next-line no-control-regex -- they are what it counts
const CONTROL = /[\0-\x08\x0e-\x19\x1c-\x1f]/g;
const SAMPLE_CHARACTERS = 8000;

/** In compressed data a tenth of the bytes are control characters. One stray NUL leaves a file text. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_CHARACTERS);
  return (sample.match(CONTROL)?.length ?? 0) > Math.max(1, sample.length / 30);
}
