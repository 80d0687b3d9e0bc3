import { isUtf8 } from "node:buffer";

/** A file's text with the way back to its bytes: `encode(text)` gives exactly what was decoded. */
export interface TextFile {
  /** Without a byte order mark. */
  text: string;
  encoding: string;
  /** Undefined when the encoding cannot hold the text. */
  encode(text: string): Buffer | undefined;
}

const UTF8_MARK = Buffer.from([0xef, 0xbb, 0xbf]);
/** What Windows-1252 has at 0x80 to 0x9f, where Latin-1 has control characters. */
const WINDOWS_1252 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
/** A multi-byte sequence, or else one high byte, in text read as Latin-1. */
const HIGH_BYTES = /[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[\x80-\xff]/g;

/** Undefined for a binary file. */
export function decodeText(bytes: Buffer): TextFile | undefined {
  const order = utf16Order(bytes);
  if (order) return utf16(bytes, order);
  if (bytes.subarray(0, 8000).includes(0)) return undefined;
  const mark = bytes.subarray(0, 3).equals(UTF8_MARK) ? UTF8_MARK : Buffer.alloc(0);
  const body = bytes.subarray(mark.length);
  const text = isUtf8(body) ? body.toString() : withStrayBytes(body);
  const stray = text.match(/\p{Surrogate}/gu)?.length ?? 0;
  const mostlyUtf8 = stray === 0 || mark.length > 0 || (text.match(/\P{ASCII}/gu)?.length ?? 0) >= 2 * stray;
  if (!mostlyUtf8) return singleByte(bytes);
  return { text, encoding: "UTF-8", encode: (edited) => Buffer.concat([mark, ...utf8Pieces(edited)]) };
}

function utf16Order(bytes: Buffer): "LE" | "BE" | undefined {
  if (bytes.length < 2 || bytes.length % 2 === 1) return undefined;
  if (bytes.length >= 4 && bytes.readUInt16LE(2) === 0) return undefined;
  if (bytes.readUInt16LE(0) === 0xfeff) return "LE";
  if (bytes.readUInt16BE(0) === 0xfeff) return "BE";
  // Without a mark, it shows in text that is mostly ASCII: every other byte is zero.
  const head = bytes.subarray(0, 2000);
  const ascii = (low: number): number =>
    head.filter((byte, at) => at % 2 === low && byte >= 9 && byte < 0x7f && head[at ^ 1] === 0).length;
  if (ascii(0) > head.length * 0.35) return "LE";
  return ascii(1) > head.length * 0.35 ? "BE" : undefined;
}

function utf16(bytes: Buffer, order: "LE" | "BE"): TextFile {
  const reorder = (units: Buffer): Buffer => (order === "LE" ? units : Buffer.from(units).swap16());
  const whole = reorder(bytes).toString("utf16le");
  const mark = whole.startsWith("\uFEFF") ? "\uFEFF" : "";
  const encode = (text: string): Buffer => reorder(Buffer.from(mark + text, "utf16le"));
  return { text: whole.slice(mark.length), encoding: `UTF-16 ${order}`, encode };
}

function singleByte(bytes: Buffer): TextFile {
  const latin1 = bytes.toString("latin1");
  const windows = /[\x80-\x9f]/.test(latin1);
  const toByte = (character: string): string => {
    const at = windows ? WINDOWS_1252.indexOf(character) : -1;
    return at < 0 ? character : String.fromCharCode(0x80 + at);
  };
  return {
    text: latin1.replace(/[\x80-\x9f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80)),
    encoding: windows ? "Windows-1252" : "Latin-1",
    encode(text) {
      const narrow = text.replace(/[\u0100-\uffff]/g, toByte);
      return /[\u0100-\uffff]/.test(narrow) ? undefined : Buffer.from(narrow, "latin1");
    },
  };
}

/** Each byte that is not UTF-8 becomes a lone surrogate, which no real text holds, so that it can be put back. */
function withStrayBytes(bytes: Buffer): string {
  return bytes.toString("latin1").replace(HIGH_BYTES, (found) => {
    const sequence = Buffer.from(found, "latin1");
    return isUtf8(sequence)
      ? sequence.toString()
      : String.fromCharCode(...[...sequence].map((byte) => 0xdc00 + byte));
  });
}

function utf8Pieces(text: string): Buffer[] {
  return text
    .split(/([\udc80-\udcff])/u)
    .map((piece, at) => (at % 2 === 0 ? Buffer.from(piece) : Buffer.of(piece.charCodeAt(0) - 0xdc00)));
}
