/**
 * LSP's framing. The library's reader hands over messages some ticks after their bytes, so the end of a stream
 * can overtake the last answer; this one is synchronous, and loads fast enough for a hook.
 */
import type { Readable } from "node:stream";
import { toErrorValue } from "./errors.ts";
import { limitExceeded, limits } from "./limits.ts";

const HEADER_END = "\r\n\r\n";
const MAX_HEADER_BYTES = 1024;
/** So much is kept of each end of a body that is too long, since one of them names its id and its method. */
const END_BYTES = 256;
const INVALID_REQUEST = -32600;

export function frame(message: object): string {
  const body = JSON.stringify(message);
  return `Content-Length: ${Buffer.byteLength(body)}${HEADER_END}${body}`;
}

export interface FrameListener {
  onMessage(message: object): void;
  /** A body that is no JSON object is skipped. After a bad header nothing more can be read. */
  onFault(fault: "body" | "header"): void;
  /**
   * With this, a body over the limit is skipped as it arrives. `refusal` answers it if it was a request, and
   * stands in for it if it was a response. A notification is dropped.
   */
  onOversize?(refusal: object, wasRequest: boolean): void;
}

export function readFrames(stream: Readable, listener: FrameListener): void {
  let chunks: Buffer[] = [];
  let size = 0;
  /** The length of the body whose header has been read. */
  let length: number | undefined;
  /** The start of the body that is being skipped. */
  let skipped: Buffer | undefined;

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
      if (listener.onOversize && length > limits.messageBytes && !skipped) {
        if (size < END_BYTES) return;
        skipped = Buffer.concat(chunks, END_BYTES);
      }
      if (skipped) length -= take(Math.min(size, length - END_BYTES)).length;
      if (size < length) return;
      const body = take(length);
      length = undefined;
      const message = skipped ? undefined : parse(body);
      if (skipped) refuse(skipped.toString(), body.toString(), listener);
      else if (message) listener.onMessage(message);
      else listener.onFault("body");
      skipped = undefined;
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

function refuse(start: string, end: string, listener: FrameListener): void {
  const outerFields = `${start.split(/"(?:params|result|error)"/)[0]} ${/[^\]}]*}\s*$/.exec(end)?.[0] ?? ""}`;
  const [, number, text] = /"id"\s*:\s*(?:(\d+)|"([^"\\]*)")/.exec(outerFields) ?? [];
  const id = number === undefined ? text : Number(number);
  if (id === undefined) return;
  const error = toErrorValue(
    limitExceeded("The message's size in bytes", limits.messageBytes, "Send less at once."),
  );
  const outcome = /"method"\s*:\s*"forkpoint\\?\/\w+"/.test(outerFields)
    ? { result: { ok: false, error } }
    : { error: { code: INVALID_REQUEST, message: error.message } };
  listener.onOversize?.({ jsonrpc: "2.0", id, ...outcome }, outerFields.includes('"method"'));
}
