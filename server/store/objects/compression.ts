import { promisify } from "node:util";
import { constants, deflate, deflateSync, inflate, inflateSync, type ZlibOptions } from "node:zlib";

const deflateInPool = promisify(deflate);
const inflateInPool = promisify(inflate);

/** Below this a trip to the thread pool saves too little. In source code it also splits the bytes about evenly. */
const INLINE_BYTES = 32 * 1024;

/** Inflating this much holds the event loop for a millisecond or two. */
const INLINE_INFLATE_BYTES = 256 * 1024;

export function compressNow(bytes: Buffer): Buffer {
  return deflateSync(bytes, fastest(bytes));
}

/** A zlib stream that holds the bytes as they are. */
export function wrap(bytes: Buffer): Buffer {
  return deflateSync(bytes, { level: constants.Z_NO_COMPRESSION, chunkSize: chunkFor(bytes.length) });
}

export async function compress(bytes: Buffer): Promise<Buffer> {
  return bytes.length < INLINE_BYTES ? compressNow(bytes) : deflateInPool(bytes, fastest(bytes));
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
