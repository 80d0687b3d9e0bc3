import type { Endpoint, ModelInfo } from "../../protocol/caller.ts";
import { answerSchemas } from "../../protocol/connection.ts";
import { isRecord } from "../../protocol/json.ts";
import { limits } from "../../protocol/limits.ts";
import type { Fetch } from "../network.ts";
import { answerTooLong } from "./checked.ts";
import { explainFailure, explainRefusal, type FailureSource, notAnApi, stalled } from "./failures.ts";
import type * as Sdk from "./openai-sdk.ts";
import { refusalIn } from "./refusal.ts";

/** A local server can be silent for minutes while it reads a long prompt. Node itself gives up after five. */
const STALL_SECONDS = 280;
const LIST_TIMEOUT_MS = 15_000;
/** A stream wraps each few characters of an answer in an event. */
const MAX_STREAM_BYTES = 64 * 1024 * 1024;
const MAX_REFUSAL_BYTES = 1024 * 1024;

/** An endpoint, and the way there. */
export interface Server extends Endpoint, FailureSource {
  fetch: Fetch;
}

interface EventReader<Event> {
  /** Begins the request. */
  send(client: Sdk.Client, options: { signal: AbortSignal }): { asResponse(): Promise<Response> };
  onEvent(event: Event): void;
}

/**
 * Reads a streamed response to its end, and tells whether the server marked that end.
 * A server that ignores `stream` has its one JSON document passed on as the only event.
 */
export async function readEvents<Event>(
  endpoint: Server,
  signal: AbortSignal,
  reader: EventReader<Event>,
): Promise<{ markedDone: boolean }> {
  const sdk = await import("./openai-sdk.ts");
  signal.throwIfAborted();
  const seconds = endpoint.stallSeconds ?? STALL_SECONDS;
  const request = new AbortController();
  const cancel = (): void => request.abort(signal.reason);
  const watchdog = setTimeout(() => request.abort(stalled(endpoint.baseUrl, seconds)), seconds * 1000);
  signal.addEventListener("abort", cancel);
  try {
    const response = await reader
      .send(
        clientFor(sdk, endpoint, () => watchdog.refresh()),
        { signal: request.signal },
      )
      .asResponse();
    const type = response.headers.get("content-type") ?? "";
    if (type.includes("html")) throw notAnApi(endpoint.baseUrl);
    if (type.includes("application/json")) {
      reader.onEvent(eventIn(await response.text(), endpoint) as Event);
      return { markedDone: false };
    }
    for await (const { data } of sdk.serverSentEvents(response, request)) {
      if (data.startsWith("[DONE]")) return { markedDone: true };
      // Anything else is there to keep the connection alive.
      if (data.trimStart().startsWith("{")) reader.onEvent(eventIn(data, endpoint) as Event);
    }
    return { markedDone: false };
  } catch (error) {
    request.signal.throwIfAborted();
    throw explainFailure(sdk, error, endpoint);
  } finally {
    clearTimeout(watchdog);
    signal.removeEventListener("abort", cancel);
  }
}

export async function listModels(endpoint: Server): Promise<ModelInfo[]> {
  type Listed = { id: string; context_length?: number; max_model_len?: number };
  const sdk = await import("./openai-sdk.ts");
  try {
    const list = await clientFor(sdk, endpoint).get<{ data?: Listed[] } | undefined>("/models", {
      timeout: LIST_TIMEOUT_MS,
    });
    if (!Array.isArray(list?.data)) throw notAnApi(endpoint.baseUrl);
    return answerSchemas.editorModels.parse(
      list.data.map((model) => ({
        id: model.id,
        contextTokens: model.context_length ?? model.max_model_len,
      })),
    );
  } catch (error) {
    throw explainFailure(sdk, error, endpoint);
  }
}

/** A server that has already answered 200 reports a failure in the body. */
function eventIn(json: string, endpoint: Server): object {
  const event: unknown = JSON.parse(json);
  if (!isRecord(event)) throw notAnApi(endpoint.baseUrl);
  if (event.error) throw explainRefusal(refusalIn(event), endpoint);
  return event;
}

function clientFor(
  { Client }: typeof Sdk,
  { baseUrl, key, fetch }: Server,
  onBytes?: () => void,
): Sdk.Client {
  const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
  return new Client({
    baseURL: baseUrl,
    apiKey: "set below",
    maxRetries: 0,
    logLevel: "off",
    // The SDK would add headers from the host's own environment, and follow a redirect to any address.
    async fetch(url, init) {
      const response = await fetch(url, { ...init, headers, redirect: "manual" });
      return response.body
        ? new Response(response.body.pipeThrough(bounded(response.ok, onBytes)), response)
        : response;
    },
  });
}

/** Ends a response that is too long, or has too long a line, before the SDK has gathered it. */
function bounded(isAnswer: boolean, onBytes?: () => void): TransformStream<Uint8Array, Uint8Array> {
  let [total, line] = [0, 0];
  return new TransformStream({
    transform(bytes, next): void {
      onBytes?.();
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
