/** One exchange with a model server, whichever SDK makes it: the key, the limits, and each way that it can fail. */
import type { Endpoint } from "../../protocol/caller.ts";
import { isRecord } from "../../protocol/json.ts";
import { limits } from "../../protocol/limits.ts";
import type { Fetch } from "../network.ts";
import { answerTooLong } from "./checked.ts";
import { brokeOff, explainRefusal, type FailureSource, notAnApi, stalled, unreachable } from "./failures.ts";
import { refusalIn, refusalInText } from "./refusal.ts";

/** A local server can be silent for minutes while it reads a long prompt. Node itself gives up after five. */
const STALL_SECONDS = 280;
/** A stream wraps each few characters of an answer in an event. */
const MAX_STREAM_BYTES = 64 * 1024 * 1024;
const MAX_REFUSAL_BYTES = 1024 * 1024;

/** An endpoint, and the way there. */
export interface Server extends Endpoint, FailureSource {
  fetch: Fetch;
  /** Takes the place of the headers that bear the key in its API. */
  keyHeader?: string;
}

/** What an SDK is given to make a request with. */
export interface Way {
  baseUrl: string;
  fetch: Fetch;
  signal: AbortSignal;
}

interface EventReader<Event> {
  send(way: Way): Promise<Response>;
  onEvent(event: Event): void;
}

/**
 * Reads a streamed response to its end, and tells whether the server marked that end.
 * A server that ignores `stream` has its one JSON document passed on as the only event.
 */
export function readEvents<Event>(
  server: Server,
  signal: AbortSignal,
  reader: EventReader<Event>,
): Promise<{ markedDone: boolean }> {
  return exchange(server, signal, async (way, request) => {
    const response = await reader.send(way);
    if (response.headers.get("content-type")?.includes("application/json")) {
      reader.onEvent(eventIn(await response.text(), server) as Event);
      return { markedDone: false };
    }
    const { serverSentEvents } = await import("./openai-sdk.ts");
    for await (const { data } of serverSentEvents(response, request)) {
      if (data.startsWith("[DONE]")) return { markedDone: true };
      // Anything else is there to keep the connection alive.
      if (data.trimStart().startsWith("{")) reader.onEvent(eventIn(data, server) as Event);
    }
    return { markedDone: false };
  });
}

/** Gets a JSON document, or with `body` posts one. `path` is taken from the base URL, as a link would be. */
export function askJson(server: Server, signal: AbortSignal, path: string, body?: object): Promise<object> {
  return exchange(server, signal, async (way) => {
    const init = { signal: way.signal, ...(body && { method: "POST", body: JSON.stringify(body) }) };
    const response = await way.fetch(new URL(path, `${server.baseUrl}/`), init);
    return eventIn(await response.text(), server);
  });
}

/** A failure is the reason that the request is aborted with, so it does not matter what an SDK makes of it. */
async function exchange<Value>(
  server: Server,
  signal: AbortSignal,
  work: (way: Way, request: AbortController) => Promise<Value>,
): Promise<Value> {
  signal.throwIfAborted();
  const { baseUrl, stallSeconds = STALL_SECONDS } = server;
  const request = new AbortController();
  const fail = (reason: unknown): never => {
    request.abort(reason);
    throw reason;
  };
  const cancel = (): void => request.abort(signal.reason);
  const watchdog = setTimeout(() => request.abort(stalled(baseUrl, stallSeconds)), stallSeconds * 1000);
  const fetch: Fetch = async (url, init) => {
    // An SDK would add headers from the host's own environment, and follow a redirect to any address.
    const raw = await server
      .fetch(url, { ...init, headers: headersFor(server), redirect: "manual" })
      .catch((error: unknown) => fail(unreachable(baseUrl, error)));
    const { ok, status, headers, body } = raw;
    const response = body ? new Response(body.pipeThrough(bounded(ok, () => watchdog.refresh())), raw) : raw;
    if (!ok)
      fail(
        explainRefusal({ ...refusalInText(await response.text().catch(() => "")), status, headers }, server),
      );
    return headers.get("content-type")?.includes("html") ? fail(notAnApi(baseUrl)) : response;
  };
  signal.addEventListener("abort", cancel);
  try {
    return await work({ baseUrl, fetch, signal: request.signal }, request);
  } catch (error) {
    request.signal.throwIfAborted();
    throw brokeOff(baseUrl, error);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", cancel);
  }
}

function headersFor({
  api,
  key,
  keyHeader = api === "anthropic" ? "x-api-key" : undefined,
}: Server): Record<string, string> {
  return {
    "content-type": "application/json",
    ...(api === "anthropic" && { "anthropic-version": "2023-06-01" }),
    ...(key && (keyHeader ? { [keyHeader]: key } : { authorization: `Bearer ${key}` })),
  };
}

/** A server that has already answered 200 reports a failure in the body. */
function eventIn(json: string, endpoint: Server): object {
  const event: unknown = JSON.parse(json);
  if (!isRecord(event)) throw notAnApi(endpoint.baseUrl);
  if (event.error) throw explainRefusal(refusalIn(event), endpoint);
  return event;
}

/** Ends a response that is too long, or has too long a line, before the SDK has gathered it. */
function bounded(isAnswer: boolean, onBytes: () => void): TransformStream<Uint8Array, Uint8Array> {
  let [total, line] = [0, 0];
  return new TransformStream({
    transform(bytes, next): void {
      onBytes();
      const ending = bytes.lastIndexOf(0x0a);
      total += bytes.length;
      line = (ending < 0 ? line : -ending) + bytes.length;
      if (!isAnswer && total > MAX_REFUSAL_BYTES) next.terminate();
      else if (total > MAX_STREAM_BYTES || line > limits.messageBytes) next.error(answerTooLong());
      else next.enqueue(bytes);
    },
    // Some servers leave out the blank line that ends their last event.
    flush: (next) => (isAnswer ? next.enqueue(Buffer.from("\n\n")) : undefined),
  });
}
