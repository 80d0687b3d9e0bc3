import { createHash } from "node:crypto";
import { closeSync, createReadStream, fstatSync, openSync, readSync, statSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import type { ObjectId } from "../../protocol/snapshot.ts";
import { ifPresent } from "../durable.ts";
import type { Copy } from "../objects/database.ts";
import { type Compressed, ID_BYTES } from "../objects/object.ts";
import { applyDelta, decodeEntryHeader } from "./entry.ts";
import type { PackIndex } from "./pack-index.ts";

/** Most deltas and small objects fit in one read of this size, header and all. */
const FIRST_READ = 2048;

/** Git builds no longer chain of deltas, so one that goes on is a loop. */
const MAX_DEPTH = 4096;

export class Pack {
  constructor(
    /** Its path without `.pack` or `.idx`. */
    readonly stem: string,
    readonly index: PackIndex,
  ) {}

  has(id: ObjectId): boolean {
    return this.index.offsetOf(id) !== undefined;
  }

  /**
   * The file is opened for each read, in one synchronous step. So packing cannot take it away midway, and no
   * open descriptor hides that it was deleted.
   */
  read(id: ObjectId): Copy | undefined {
    const offset = this.index.offsetOf(id);
    if (offset === undefined) return undefined;
    const descriptor = ifPresent(() => openSync(`${this.stem}.pack`, "r"));
    if (descriptor === undefined) return undefined;
    try {
      return this.#readChain(descriptor, offset);
    } finally {
      closeSync(descriptor);
    }
  }

  get size(): number {
    return ifPresent(() => statSync(`${this.stem}.pack`).size) ?? 0;
  }

  /** Whether every byte is as it was written. */
  async isIntact(): Promise<boolean> {
    const { size } = this;
    if (size <= ID_BYTES) return false;
    const path = `${this.stem}.pack`;
    const trailer = await buffer(createReadStream(path, { start: size - ID_BYTES }));
    return (
      trailer.equals(this.index.packChecksum) && trailer.equals(await checksumOfFile(path, size - ID_BYTES))
    );
  }

  /** Follows deltas down to a whole object. */
  #readChain(descriptor: number, start: number): Copy | undefined {
    const { size: end } = fstatSync(descriptor);
    const read = (position: number, length: number): Buffer => {
      const bytes = Buffer.allocUnsafe(Math.min(length, end - position));
      return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, position));
    };

    const parts: Compressed[] = [];
    for (let offset = start; offset > 0 && offset < end && parts.length < MAX_DEPTH; ) {
      const first = read(offset, FIRST_READ);
      const header = decodeEntryHeader(first);
      if (!header) return undefined;
      const { size, holds } = header;
      const length = header.length + compressedBound(size);
      const entry = length <= FIRST_READ ? first : read(offset, length);
      parts.unshift({ stream: entry.subarray(header.length), size });
      if ("type" in holds) {
        return { parts, assemble: (inflated) => ({ type: holds.type, bytes: inflated.reduce(applyDelta) }) };
      }
      offset = "distance" in holds ? offset - holds.distance : (this.index.offsetOf(holds.base) ?? 0);
    }
    return undefined;
  }
}

export async function checksumOfFile(path: string, length: number): Promise<Buffer> {
  const hash = createHash("sha1");
  for await (const chunk of createReadStream(path, { end: length - 1, highWaterMark: 1024 * 1024 })) {
    hash.update(chunk as Buffer);
  }
  return hash.digest();
}

/** A pack does not say where a stream ends, but no zlib makes one longer than this. */
function compressedBound(size: number): number {
  return size + Math.ceil(size / 7) + 64;
}
