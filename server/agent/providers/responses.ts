import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseOutputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import type { AnswerBody } from "../../protocol/conversation.ts";
import { limits } from "../../protocol/limits.ts";
import type { TranscriptEntry } from "../transcript.ts";
import { answerTooLong } from "./checked.ts";
import { endedEarly, explainRefusal } from "./failures.ts";
import { readEvents, type Server } from "./http.ts";
import { type Model, type ModelAnswer, type ModelRequest, originOf, ProviderFailure } from "./model.ts";
import { refusalIn } from "./refusal.ts";

/**
 * The Responses API. A request continues from the latest response on the thread's line, which for a fork is
 * its fork point's. If the server refuses that or has forgotten it, the whole history is sent.
 */
export function responses(endpoint: Server): Model {
  return async (request) => {
    const origin = originOf(request.configuration);
    const ids = request.entries.map((entry) =>
      entry.role === "assistant" && entry.native?.origin === origin ? entry.native.responseId : undefined,
    );
    const at = ids.findLastIndex((id) => id !== undefined);
    if (at < 0) return streamWhole(endpoint, request);
    try {
      return await stream(endpoint, { ...request, entries: request.entries.slice(at + 1) }, ids[at]);
    } catch (error) {
      if (!(error instanceof ProviderFailure)) throw error;
      if (error.trouble !== "rejected" && !/previous.response/i.test(error.message)) throw error;
      return streamWhole(endpoint, request);
    }
  };
}

/** A server may refuse reasoning that it gave out itself, once it has lost the response or the key that sealed it. */
async function streamWhole(endpoint: Server, request: ModelRequest): Promise<ModelAnswer> {
  try {
    return await stream(endpoint, request);
  } catch (error) {
    const rejected = error instanceof ProviderFailure && error.trouble === "rejected";
    const hasReasoning = request.entries.some(
      (entry) => entry.role === "assistant" && entry.native?.items?.length,
    );
    if (!rejected || !hasReasoning) throw error;
    const entries = request.entries.map((entry) => ({ ...entry, native: undefined }));
    return stream(endpoint, { ...request, entries });
  }
}

async function stream(endpoint: Server, request: ModelRequest, previous?: string): Promise<ModelAnswer> {
  const { model, system, tools, cacheKey } = request.configuration;
  const origin = originOf(request.configuration);
  const body = {
    model,
    stream: true,
    store: true,
    prompt_cache_key: cacheKey,
    instructions: system,
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", ...tool, strict: false })) }),
    previous_response_id: previous,
    input: request.entries.flatMap((entry) => toItems(entry, origin)),
  } as ResponseCreateParamsStreaming;
  const streamed: ResponseOutputItem[] = [];
  const ends: Response[] = [];
  let size = 0;
  await readEvents<ResponseStreamEvent>(endpoint, request.signal, {
    send: (client, options) => client.responses.create(body, options),
    onEvent(event) {
      if ("delta" in event && (size += event.delta.length) > limits.answer) throw answerTooLong();
      switch (event.type) {
        case "response.output_text.delta":
        case "response.refusal.delta":
          return request.onProgress?.({ type: "text", delta: event.delta });
        case "response.reasoning_summary_text.delta":
        case "response.reasoning_text.delta":
          return request.onProgress?.({ type: "reasoning", delta: event.delta });
        case "response.output_item.added":
          if (event.item.type === "function_call")
            request.onProgress?.({ type: "drafting", tool: event.item.name });
          return;
        case "response.output_item.done":
          return void streamed.push(event.item);
        case "response.completed":
        case "response.incomplete":
          return void ends.push(event.response);
        case "response.failed":
          throw explainRefusal(refusalIn(event.response.error ?? "The response failed."), endpoint);
        case "error":
          throw explainRefusal(refusalIn(event), endpoint);
        default:
      }
    },
  });
  const [end] = ends;
  if (!end) throw endedEarly(endpoint.baseUrl);
  const { input_tokens = null, output_tokens = null, input_tokens_details } = end.usage ?? {};
  return {
    body: toAnswer(end.output?.length > 0 ? end.output : streamed, end, origin),
    usage: {
      input: input_tokens,
      cached: input_tokens_details?.cached_tokens ?? null,
      output: output_tokens,
    },
  };
}

function toAnswer(output: ResponseOutputItem[], end: Response, origin: string): AnswerBody {
  // A server that stores nothing may ignore `previous_response_id`, and answer without the history.
  const responseId = "store" in end && end.store === false ? undefined : end.id;
  const parts = output.flatMap((item) => (item.type === "message" ? item.content : []));
  const thoughts = output.filter((item) => item.type === "reasoning");
  const reasoning = thoughts
    .flatMap((item) => [...(item.summary ?? []), ...(item.content ?? [])])
    .map(({ text }) => text);
  // A reasoning item without its content is only a reference, which fails once the server has forgotten it.
  const items = thoughts
    .filter((item) => item.encrypted_content || item.content?.length)
    .map((item) => ({ ...item }));
  return {
    text: parts.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join(""),
    calls: output
      .filter((item) => item.type === "function_call")
      .map((item) => ({ id: item.call_id, name: item.name, arguments: item.arguments })),
    ...(reasoning.length > 0 && { reasoning: reasoning.join("\n\n") }),
    ...(end.status === "incomplete" ? { cut: "length" } : { native: { origin, responseId, items } }),
  };
}

function toItems(entry: TranscriptEntry, origin: string): object[] {
  if (entry.role === "user") return [{ role: "user", content: entry.text }];
  if (entry.role === "tool")
    return [{ type: "function_call_output", call_id: entry.call, output: entry.text }];
  const content = [{ type: "output_text", text: entry.text }];
  return [
    ...((entry.native?.origin === origin && entry.native.items) || []),
    ...(entry.text.trim() === "" ? [] : [{ type: "message", role: "assistant", content }]),
    ...entry.calls.map(({ id, ...call }) => ({ type: "function_call", call_id: id, ...call })),
  ];
}
