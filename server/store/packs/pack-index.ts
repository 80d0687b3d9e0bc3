import { createHash } from "node:crypto";
import { pace } from "../../base/pace.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { hexDigit, ID_BYTES } from "../objects/object.ts";

export interface IndexEntry {
  id: ObjectId;
  offset: number;
  crc: number;
}

const SIGNATURE = Buffer.from("ff744f6300000002", "hex");
const FAN_OUT = SIGNATURE.length;
const IDS = FAN_OUT + 256 * 4;
/** An offset with this bit set points into a further table, of 64-bit offsets. */
const LARGE = 0x8000_0000;

/** The id that is being looked up. A restarted host looks up every file's, so none gets a buffer of its own. */
const sought = Buffer.alloc(ID_BYTES);

/** Version 2 of git's pack index: where in its pack each object starts. */
export class PackIndex {
  readonly count: number;
  readonly #bytes: Buffer;

  /** Undefined if the bytes fail their checksum. */
  static parse(bytes: Buffer): PackIndex | undefined {
    const intact =
      bytes.subarray(0, FAN_OUT).equals(SIGNATURE) &&
      sha1(bytes.subarray(0, -ID_BYTES)).equals(bytes.subarray(-ID_BYTES));
    return intact ? new PackIndex(bytes) : undefined;
  }

  private constructor(bytes: Buffer) {
    this.#bytes = bytes;
    this.count = this.#countUpTo(255);
  }

  /** The checksum that its pack ends with. */
  get packChecksum(): Buffer {
    return this.#bytes.subarray(-2 * ID_BYTES, -ID_BYTES);
  }

  offsetOf(id: ObjectId): number | undefined {
    if (id.length !== 2 * ID_BYTES || sought.write(id, "hex") !== ID_BYTES) return undefined;
    const first = sought.readUInt8(0);
    let low = first === 0 ? 0 : this.#countUpTo(first - 1);
    let high = this.#countUpTo(first);
    while (low < high) {
      const middle = (low + high) >>> 1;
      const start = IDS + middle * ID_BYTES;
      // Byte by byte, since a native comparison costs more than the whole search.
      let order = 0;
      for (let at = 1; order === 0 && at < ID_BYTES; at++)
        order = (sought[at] ?? 0) - (this.#bytes[start + at] ?? 0);
      if (order === 0) return this.#offsetAt(middle);
      if (order < 0) high = middle;
      else low = middle + 1;
    }
    return undefined;
  }

  *ids(): Generator<ObjectId> {
    for (let start = IDS; start < IDS + this.count * ID_BYTES; start += ID_BYTES) {
      yield this.#bytes.toString("hex", start, start + ID_BYTES);
    }
  }

  #countUpTo(firstByte: number): number {
    return this.#bytes.readUInt32BE(FAN_OUT + firstByte * 4);
  }

  #offsetAt(position: number): number {
    const offsets = IDS + this.count * (ID_BYTES + 4);
    const offset = this.#bytes.readUInt32BE(offsets + position * 4);
    if (offset < LARGE) return offset;
    return Number(this.#bytes.readBigUInt64BE(offsets + this.count * 4 + (offset - LARGE) * 8));
  }
}

export async function encodePackIndex(entries: readonly IndexEntry[], packChecksum: Buffer): Promise<Buffer> {
  const sorted = await sortById(entries);
  const crcs = IDS + sorted.length * ID_BYTES;
  const offsets = crcs + sorted.length * 4;
  const largeOffsets = offsets + sorted.length * 4;
  const end = largeOffsets + sorted.filter(({ offset }) => offset >= LARGE).length * 8;
  const bytes = Buffer.alloc(end + 2 * ID_BYTES);
  SIGNATURE.copy(bytes);

  let large = 0;
  for (const [position, { id, crc, offset }] of sorted.entries()) {
    await pace();
    bytes.write(id, IDS + position * ID_BYTES, "hex");
    bytes.writeUInt32BE(crc, crcs + position * 4);
    bytes.writeUInt32BE(offset < LARGE ? offset : LARGE + large, offsets + position * 4);
    if (offset >= LARGE) bytes.writeBigUInt64BE(BigInt(offset), largeOffsets + large++ * 8);
  }
  for (let firstByte = 0, count = 0; firstByte < 256; firstByte++) {
    while (count < sorted.length && bytes[IDS + count * ID_BYTES] === firstByte) count++;
    bytes.writeUInt32BE(count, FAN_OUT + firstByte * 4);
  }
  packChecksum.copy(bytes, end);
  sha1(bytes.subarray(0, -ID_BYTES)).copy(bytes, end + ID_BYTES);
  return bytes;
}

/** One first digit at a time, so that the host answers in between. */
async function sortById(entries: readonly IndexEntry[]): Promise<IndexEntry[]> {
  const groups = Array.from({ length: 16 }, (): IndexEntry[] => []);
  for (const entry of entries) groups[hexDigit(entry.id, 0)]?.push(entry);
  for (const group of groups) {
    await pace();
    group.sort((a, b) => (a.id < b.id ? -1 : 1));
  }
  return groups.flat();
}

function sha1(bytes: Buffer): Buffer {
  return createHash("sha1").update(bytes).digest();
}
