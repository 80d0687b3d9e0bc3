import type { ObjectId } from "../../protocol/snapshot.ts";
import { ID_BYTES, type ObjectType } from "../objects/object.ts";

/** What stands before the zlib stream of each object in a pack. */
export interface EntryHeader {
  length: number;
  /** Of the stream, once inflated. */
  size: number;
  /** The type of a whole object, or else the base of a delta. */
  holds: { type: ObjectType } | { distance: number } | { base: ObjectId };
}

const typeCodes: Record<ObjectType, number> = { commit: 1, tree: 2, blob: 3 };
const typesByCode = new Map(Object.entries(typeCodes).map(([type, code]) => [code, type as ObjectType]));
const OFFSET_DELTA = 6;
const REFERENCE_DELTA = 7;
const MORE = 0x80;

export function encodeEntryHeader(type: ObjectType, size: number): Buffer {
  const digits = [(typeCodes[type] << 4) | (size % 16)];
  for (let rest = Math.floor(size / 16); rest > 0; rest = Math.floor(rest / MORE)) digits.push(rest % MORE);
  return Buffer.from(digits.map((digit, index) => (index < digits.length - 1 ? digit | MORE : digit)));
}

/** Undefined if the bytes are no header. */
export function decodeEntryHeader(bytes: Buffer): EntryHeader | undefined {
  let length = 0;
  const next = (): number => bytes[length++] ?? 0;

  let byte = next();
  const code = (byte >> 4) & 0x07;
  let size = byte & 0x0f;
  for (let scale = 16; byte & MORE; scale *= MORE) {
    byte = next();
    size += (byte % MORE) * scale;
  }

  if (code === REFERENCE_DELTA) {
    const base = bytes.toString("hex", length, length + ID_BYTES);
    return { length: length + ID_BYTES, size, holds: { base } };
  }
  if (code === OFFSET_DELTA) {
    let distance = -1;
    do {
      byte = next();
      distance = (distance + 1) * MORE + (byte % MORE);
    } while (byte & MORE);
    return { length, size, holds: { distance } };
  }
  const type = typesByCode.get(code);
  return type && { length, size, holds: { type } };
}

/** Applies one of git's deltas: two sizes, then instructions that copy from the base or insert new bytes. */
export function applyDelta(base: Buffer, delta: Buffer): Buffer {
  let at = 0;
  const next = (): number => delta.readUInt8(at++);
  const size = (): number => {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte & 0x80; scale *= 0x80) {
      byte = next();
      value += (byte & 0x7f) * scale;
    }
    return value;
  };
  /** A little-endian number, of which only the bytes flagged in `present` are stored. */
  const sparse = (present: number): number => {
    let value = 0;
    for (let index = 0; present >> index; index++) {
      if ((present >> index) & 1) value += next() * 256 ** index;
    }
    return value;
  };

  if (size() !== base.length) throw new Error("The delta belongs to another base.");
  const result = Buffer.allocUnsafe(size());
  let written = 0;
  while (at < delta.length) {
    const instruction = next();
    if (instruction & 0x80) {
      const offset = sparse(instruction & 0x0f);
      const length = sparse((instruction >> 4) & 0x07) || 0x10000;
      written += base.copy(result, written, offset, offset + length);
    } else {
      written += delta.copy(result, written, at, at + instruction);
      at += instruction;
    }
  }
  if (written !== result.length) throw new Error("The delta is cut short.");
  return result;
}
