/**
 * LSP's framing. The library's reader hands over messages some ticks after their bytes, so the end of a stream
 * can overtake the last answer; this one is synchronous, and loads fast enough for a hook.
 */
import type { Readable } from "node:stream";

const HEADER_END = "\r\n\r\n";
const MAX_HEADER_BYTES = 1024;

export function frame(message: object): string {
  const body = JSON.stringify(message);
  return `Content-Length: ${Buffer.byteLength(body)}${HEADER_END}${body}`;
}

export interface FrameListener {
  onMessage(message: object): void;
  /** A body that is no JSON object is skipped. After a bad header nothing more can be read. */
  onFault(fault: "body" | "header"): void;
}

export function readFrames(stream: Readable, listener: FrameListener): void {
  let chunks: Buffer[] = [];
  let size = 0;
  /** The length of the body whose header has been read. */
  let length: number | undefined;

  const take = (count: number): Buffer => {
    const all = chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks);
    chunks = [all.subarray(count)];
    size -= count;
    return all.subarray(0, count);
  };
  const read = (chunk: Buffer): void => {
    chunks.push(chunk);
    size += chunk.length;
    while (size > 0) {
      if (length === undefined) {
        const end = Buffer.concat(chunks, Math.min(size, MAX_HEADER_BYTES)).indexOf(HEADER_END);
        if (end < 0 && size < MAX_HEADER_BYTES) return;
        const digits =
          end < 0 ? undefined : /^content-length: *(\d{1,9})\s/im.exec(take(end + 4).toString())?.[1];
        if (digits === undefined) {
          stream.off("data", read);
          return listener.onFault("header");
        }
        length = Number(digits);
      }
      if (size < length) return;
      const message = parse(take(length));
      length = undefined;
      if (message) listener.onMessage(message);
      else listener.onFault("body");
    }
  };
  stream.on("data", read).resume();
}

function parse(body: Buffer): object | undefined {
  try {
    const message: unknown = JSON.parse(body.toString());
    return typeof message === "object" && message !== null ? message : undefined;
  } catch {
    return undefined;
  }
}
