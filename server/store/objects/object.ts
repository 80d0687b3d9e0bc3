import { createHash } from "node:crypto";
import { promisify } from "node:util";
import { constants, deflate, deflateSync, inflate, inflateSync, type ZlibOptions } from "node:zlib";
import { Failure } from "../../protocol/errors.ts";
import type { ObjectId } from "../../protocol/snapshot.ts";

export type ObjectType = "blob" | "tree" | "commit";

export interface GitObject {
  type: ObjectType;
  bytes: Buffer;
}

export const ID_BYTES = 20;

/** The value of one digit of an id. */
export function hexDigit(id: ObjectId, at: number): number {
  const code = id.charCodeAt(at);
  return (code & 0xf) + 9 * (code >> 6);
}

/** The id that these bytes have as a blob. It stores nothing. */
export function blobId(bytes: Uint8Array | string): ObjectId {
  return idOf(asBlob(bytes));
}

export function idOf(object: GitObject): ObjectId {
  return createHash("sha1").update(headerOf(object)).update(object.bytes).digest("hex");
}

export function headerOf({ type, bytes }: GitObject): Buffer {
  return Buffer.from(`${type} ${bytes.length}\0`);
}

export function asBlob(bytes: Uint8Array | string): GitObject {
  return {
    type: "blob",
    bytes:
      typeof bytes === "string"
        ? Buffer.from(bytes)
        : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length),
  };
}

export function damagedObject(id: ObjectId): Failure {
  return new Failure(
    "store_damaged",
    `The store's object ${id} is missing or damaged.`,
    "Run `forkpoint verify` to see what it held, and `forkpoint repair` to mend what can be mended.",
  );
}

const deflateInPool = promisify(deflate);
const inflateInPool = promisify(inflate);

const BLOCK_BYTES = 0xffff;
const ONE_STORED_BLOCK = [0x78, 0x01, 0x01];
/** Inflating this much holds the event loop for a millisecond or two. */
const INLINE_INFLATE_BYTES = 256 * 1024;

export function compressNow(bytes: Buffer): Buffer {
  return deflateSync(bytes, fastest(bytes));
}

/** A zlib stream that holds the bytes as they are. One block is framed here, which is quicker than starting zlib. */
export function wrap(bytes: Buffer): Buffer {
  if (bytes.length > BLOCK_BYTES)
    return deflateSync(bytes, {
      level: constants.Z_NO_COMPRESSION,
      chunkSize: chunkFor(bytes.length * 1.01),
    });
  const stream = Buffer.allocUnsafe(bytes.length + 11);
  stream.set(ONE_STORED_BLOCK);
  stream.writeUInt16LE(bytes.length, 3);
  stream.writeUInt16LE(BLOCK_BYTES - bytes.length, 5);
  stream.set(bytes, 7);
  stream.writeUInt32BE(adler32(bytes), 7 + bytes.length);
  return stream;
}

export async function compress(bytes: Buffer): Promise<Buffer> {
  return isSmall(bytes) ? compressNow(bytes) : deflateInPool(bytes, fastest(bytes));
}

/** Whether a trip to the thread pool would save too little. */
export function isSmall({ length }: Buffer): boolean {
  return length < 32 * 1024;
}

/** A zlib stream, perhaps with other bytes after it, and its size once inflated where that is known. */
export interface Compressed {
  stream: Buffer;
  size?: number;
}

export function expandNow(compressed: Compressed): Buffer {
  return inflateSync(compressed.stream, sized(compressed));
}

export async function expand(compressed: Compressed): Promise<Buffer> {
  const { stream, size = stream.length * 4 } = compressed;
  return size < INLINE_INFLATE_BYTES ? expandNow(compressed) : inflateInPool(stream, sized(compressed));
}

/** Captures wait for compression, and packing finds the real savings later. */
function fastest({ length }: Buffer): ZlibOptions {
  return { level: constants.Z_BEST_SPEED, chunkSize: chunkFor(length / 2) };
}

function sized({ stream, size }: Compressed): ZlibOptions {
  return size === undefined
    ? { chunkSize: chunkFor(stream.length * 4) }
    : { chunkSize: chunkFor(size), maxOutputLength: size + 1 };
}

/** Each chunk of output is one trip to the thread pool, so aim for a single one. */
function chunkFor(expected: number): number {
  return Math.min(Math.ceil(expected) + 256, 4 * 1024 * 1024);
}

/** Within one block the sums stay exact without being reduced on the way. */
function adler32(bytes: Buffer): number {
  let low = 1;
  let high = 0;
  for (let at = 0; at < bytes.length; at++) high += low += bytes[at] ?? 0;
  return (high % 65521) * 0x10000 + (low % 65521);
}
