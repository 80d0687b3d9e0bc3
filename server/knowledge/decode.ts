import { isUtf8 } from "node:buffer";
import { stripVTControlCharacters } from "node:util";
import { analyse } from "chardet";

const SAMPLE_BYTES = 64 * 1024;

/** A document's text with LF line ends, whatever encoding it was saved in. Undefined if it is not text. */
export function decodeDocument(bytes: Buffer): string | undefined {
  const decoded = decode(bytes);
  if (decoded === undefined) return undefined;
  // A saved log has colour codes, which would cling to its words.
  const text = stripVTControlCharacters(decoded).replace(/^\ufeff/, "");
  return looksBinary(text) ? undefined : text.replace(/\r\n?/g, "\n").replaceAll("\0", "");
}

function decode(bytes: Buffer): string | undefined {
  const mark = bytes.toString("hex", 0, 4);
  if (mark === "fffe0000") return decodeUtf32(bytes, (at) => bytes.readUInt32LE(at));
  if (mark === "0000feff") return decodeUtf32(bytes, (at) => bytes.readUInt32BE(at));
  if (mark.startsWith("fffe")) return decodeAs("utf-16le", bytes);
  if (mark.startsWith("feff")) return decodeAs("utf-16be", bytes);
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.includes(0)) {
    const byteOrder = unmarkedUtf16(sample);
    if (byteOrder !== undefined) return decodeAs(byteOrder, bytes);
  }
  if (mark.startsWith("efbbbf") || isUtf8(bytes) || isDamagedUtf8(sample)) return bytes.toString("utf8");
  return legacyEncodings(sample).reduce<string | undefined>(
    (text, name) => text ?? decodeAs(name, bytes),
    undefined,
  );
}

/** In UTF-16 the zero bytes of spaces, digits and Latin letters all fall on one side. */
function unmarkedUtf16(sample: Buffer): string | undefined {
  const zeros = (side: number): number => sample.filter((byte, at) => byte === 0 && at % 2 === side).length;
  const [even, odd] = [zeros(0), zeros(1)];
  if (even + odd < sample.length / 20) return undefined;
  if (odd > even * 10) return "utf-16le";
  return even > odd * 10 ? "utf-16be" : undefined;
}

function isDamagedUtf8(sample: Buffer): boolean {
  const others = sample.toString("utf8").match(/[^\p{ASCII}]/gu) ?? [];
  return others.filter((character) => character === "\ufffd").length * 4 < others.length;
}

/** Statistics misjudge short Western text, which is easy to tell: its accented letters stand among ASCII ones. */
function legacyEncodings(sample: Buffer): string[] {
  const high = sample.filter((byte) => byte > 0x7f).length;
  const inRuns =
    sample
      .toString("latin1")
      .match(/[\x80-\xff]{3,}/g)
      ?.join("").length ?? 0;
  const guesses = analyse(sample).filter(({ name }) => !name.startsWith("UTF"));
  if (inRuns * 4 > high) return [...guesses.map(({ name }) => name), "windows-1252"];
  const [best] = guesses;
  const isCentralEuropean = best !== undefined && /1250|8859-2/.test(best.name) && best.confidence >= 30;
  return [isCentralEuropean ? best.name : "windows-1252"];
}

function decodeAs(encoding: string, bytes: Buffer): string | undefined {
  try {
    // Some Node versions read windows-1252 as Latin-1, unless they are streaming.
    return new TextDecoder(encoding).decode(bytes, { stream: true });
  } catch {
    return undefined;
  }
}

function decodeUtf32(bytes: Buffer, read: (at: number) => number): string {
  const codePoints = Array.from({ length: bytes.length >> 2 }, (_, index) => read(index * 4));
  return codePoints.map((point) => String.fromCodePoint(point > 0x10ffff ? 0xfffd : point)).join("");
}

/** One stray control character, such as the end mark of a DOS file, does not make a file binary. */
function looksBinary(text: string): boolean {
  const sample = text.slice(0, SAMPLE_BYTES);
  const controls = sample.match(/[^\P{Cc}\t\n\v\f\r]/gu)?.length ?? 0;
  return controls > 1 && controls > sample.length / 30;
}
