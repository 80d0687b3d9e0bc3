/** Finds a purged text in any bytes, although the store keeps nothing of it that can be read. */

import { createHmac, randomBytes } from "node:crypto";
import { decodeText } from "../base/text.ts";
import { PURGED } from "../protocol/keys.ts";
import type { Fingerprint } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";

const MULTIPLIER = 0x01000193;
/** The rolling hash keeps its top 20 bits: few false leads, and little help in guessing. */
const DROPPED_BITS = 12;

/** The text as files, commands and JSON spell it. */
export function fingerprintsOf(text: string): Fingerprint[] {
  const endings = [text, text.replace(/\r?\n/g, "\n"), text.replace(/\r?\n/g, "\r\n")];
  const inJson = endings.map((each) => JSON.stringify(each).slice(1, -1));
  const inAscii = inJson.map((each) =>
    each.replace(/[\x80-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
  const spellings = new Set([
    ...endings,
    ...inJson,
    ...inAscii,
    ...inAscii.map((each) => each.replaceAll("/", "\\/")),
  ]);
  const isLatin = /[\xa0-\xff]/.test(text) && !/[\u0100-\uffff]/.test(text);
  const salt = randomBytes(16).toString("hex");
  const of = (bytes: Buffer, utf16?: Fingerprint["utf16"]): Fingerprint => ({
    length: bytes.length,
    rolling: bytes.reduce((sum, byte) => Math.imul(sum + byte, MULTIPLIER), 0) >>> DROPPED_BITS,
    salt,
    hash: hashOf(bytes, salt),
    utf16,
  });
  return [
    ...[...spellings].map((each) => of(Buffer.from(each))),
    ...[...new Set(endings)].flatMap((each) => [
      ...(isLatin ? [of(Buffer.from(each, "latin1"))] : []),
      of(encode(each, "le"), "le"),
      of(encode(each, "be"), "be"),
    ]),
  ];
}

export function occursIn(bytes: Buffer, fingerprint: Fingerprint): boolean {
  return indexIn(bytes, fingerprint, 0) >= 0;
}

/** The bytes with a mark for each occurrence. The same buffer if there is none. */
export function strikeOut(bytes: Buffer, fingerprints: Iterable<Fingerprint>): Buffer {
  let result = bytes;
  for (const fingerprint of fingerprints) {
    const { length, utf16 } = fingerprint;
    const parts: Buffer[] = [];
    let [from, at] = [0, indexIn(result, fingerprint, 0)];
    if (at < 0) continue;
    // A binary file such as a database depends on its offsets.
    const mark =
      decodeText(bytes) === undefined ? Buffer.alloc(length, encode("*", utf16)) : encode(PURGED, utf16);
    for (; at >= 0; at = indexIn(result, fingerprint, from)) {
      parts.push(result.subarray(from, at), mark);
      from = at + length;
    }
    result = Buffer.concat([...parts, result.subarray(from)]);
  }
  return result;
}

function indexIn(bytes: Buffer, { length, rolling, salt, hash }: Fingerprint, from: number): number {
  let oldestWeight = 1;
  for (let count = 0; count < length; count++) oldestWeight = Math.imul(oldestWeight, MULTIPLIER);
  let sum = 0;
  for (let end = from; end < bytes.length; end++) {
    const start = end - length + 1;
    if (start > from) sum -= Math.imul(bytes[start - 1] ?? 0, oldestWeight);
    sum = Math.imul(sum + (bytes[end] ?? 0), MULTIPLIER);
    if (
      sum >>> DROPPED_BITS === rolling &&
      start >= from &&
      hashOf(bytes.subarray(start, end + 1), salt) === hash
    )
      return start;
  }
  return -1;
}

function hashOf(bytes: Buffer, salt: string): string {
  return createHmac("sha256", salt).update(bytes).digest("hex");
}

function encode(text: string, utf16: Fingerprint["utf16"]): Buffer {
  if (!utf16) return Buffer.from(text);
  const bytes = Buffer.from(text, "utf16le");
  return utf16 === "be" ? bytes.swap16() : bytes;
}

/** How a purge at `time` names a file's contents. It is not their id, which could be looked up elsewhere. */
export function versionHash(time: number, id: ObjectId): string {
  return hashOf(Buffer.from(id), String(time)).slice(0, 24);
}
