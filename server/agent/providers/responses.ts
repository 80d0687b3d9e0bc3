import type {
  Response,
  ResponseCreateParamsStreaming,
  ResponseOutputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import type { AnswerBody, Configuration, NativeAnswer } from "../../protocol/conversation.ts";
import { limits } from "../../protocol/limits.ts";
import { answerTooLong } from "./checked.ts";
import type { ApiRequest } from "./concessions.ts";
import { endedEarly, explainRefusal, filtered } from "./failures.ts";
import { readEvents, type Server } from "./http.ts";
import { dataUrl, type ModelAnswer, originOf, ProviderFailure, type SentEntry } from "./model.ts";
import { refusalIn } from "./refusal.ts";

/**
 * The Responses API. Where the provider stores them, a request continues from the latest response on the thread's
 * line, which for a fork is its fork point's. If the server refuses that or has forgotten it, the whole history is sent.
 */
export async function responses(endpoint: Server, request: ApiRequest): Promise<ModelAnswer> {
  const ids = request.entries.map((entry) =>
    entry.role === "assistant" ? entry.native?.responseId : undefined,
  );
  const at = ids.findLastIndex((id) => id !== undefined);
  if (at < 0 || request.configuration.provider.stateless) return stream(endpoint, request);
  try {
    return await stream(endpoint, { ...request, entries: request.entries.slice(at + 1) }, ids[at]);
  } catch (error) {
    if (!(error instanceof ProviderFailure)) throw error;
    if (error.trouble !== "rejected" && !/previous.response/i.test(error.message)) throw error;
    return stream(endpoint, request);
  }
}

function bodyOf(
  { configuration, entries, conceded, effort, outputLimit }: ApiRequest,
  previous?: string,
): object {
  const { model, system, tools, cacheKey, provider } = configuration;
  const { stateless = false } = provider;
  const summary = stateless && !conceded.has("noSummary") ? "auto" : undefined;
  return {
    model,
    stream: true,
    store: !stateless,
    ...(!conceded.has("prompt_cache_key") && { prompt_cache_key: cacheKey }),
    ...(stateless && !conceded.has("noInclude") && { include: ["reasoning.encrypted_content"] }),
    ...((effort ?? summary) && { reasoning: { effort, summary } }),
    max_output_tokens: outputLimit,
    instructions: system,
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", ...tool, strict: false })) }),
    previous_response_id: previous,
    input: entries.flatMap(toItems),
  };
}

async function stream(endpoint: Server, request: ApiRequest, previous?: string): Promise<ModelAnswer> {
  const body = bodyOf(request, previous) as ResponseCreateParamsStreaming;
  const streamed: ResponseOutputItem[] = [];
  const ends: Response[] = [];
  let size = 0;
  await readEvents<ResponseStreamEvent>(endpoint, request.signal, {
    send: async (way) =>
      (await import("./openai-sdk.ts"))
        .clientFor(way)
        .responses.create(body, { signal: way.signal })
        .asResponse(),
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
          // Azure gives the reason in an event of its own, which follows.
          if (!event.response.error) return;
          throw explainRefusal(refusalIn(event.response.error), endpoint);
        case "error":
          throw explainRefusal(refusalIn(event), endpoint);
        default:
      }
    },
  });
  const [end] = ends;
  if (!end) throw endedEarly(endpoint.baseUrl);
  if (end.incomplete_details?.reason === "content_filter") throw filtered();
  const { input_tokens = null, output_tokens = null, input_tokens_details } = end.usage ?? {};
  return {
    body: toAnswer(end.output?.length > 0 ? end.output : streamed, end, request.configuration),
    usage: {
      input: input_tokens,
      cached: input_tokens_details?.cached_tokens ?? null,
      output: output_tokens,
    },
  };
}

function toAnswer(output: ResponseOutputItem[], end: Response, configuration: Configuration): AnswerBody {
  const parts = output.flatMap((item) => (item.type === "message" ? item.content : []));
  const reasoning = output
    .flatMap((item) => (item.type === "reasoning" ? [...(item.summary ?? []), ...(item.content ?? [])] : []))
    .map(({ text }) => text);
  return {
    text: parts.map((part) => (part.type === "refusal" ? part.refusal : part.text)).join(""),
    calls: output
      .filter((item) => item.type === "function_call")
      .map((item) => ({ id: item.call_id, name: item.name, arguments: item.arguments })),
    ...(reasoning.length > 0 && { reasoning: reasoning.join("\n\n") }),
    ...(end.status === "incomplete" ? { cut: "length" } : { native: nativeOf(output, end, configuration) }),
  };
}

function nativeOf(output: ResponseOutputItem[], end: Response, configuration: Configuration): NativeAnswer {
  const origin = originOf(configuration);
  const thoughts = output.filter((item) => item.type === "reasoning");
  // A reasoning item without its content is only a reference, which fails once the server has forgotten it.
  const items = thoughts
    .filter((item) => item.encrypted_content || item.content?.length)
    .map((item) => ({ ...item }));
  if (!configuration.provider.stateless) {
    // A server that stores nothing may ignore `previous_response_id`, and answer without the history.
    return { origin, responseId: "store" in end && end.store === false ? undefined : end.id, items };
  }
  // Items are tied to each other by their ids, so they go back all together or not at all.
  if (items.length < thoughts.length) return { origin };
  return {
    origin,
    blocks: output.map((item) =>
      item.type === "function_call" ? { type: item.type, id: item.id } : { ...item },
    ),
  };
}

function toItems(entry: SentEntry): object[] {
  if (entry.role !== "assistant") {
    const images = entry.images?.map((image) => ({
      type: "input_image",
      image_url: dataUrl(image),
      detail: "auto",
    }));
    const content = images ? [...images, { type: "input_text", text: entry.text }] : entry.text;
    return [
      entry.role === "user"
        ? { role: "user", content }
        : { type: "function_call_output", call_id: entry.call, output: content },
    ];
  }
  const { text, native } = entry;
  const calls = entry.calls.map(({ id, ...call }) => ({ type: "function_call", call_id: id, ...call }));
  if (native?.blocks)
    return native.blocks.map((block) =>
      block.type === "function_call" ? { ...block, ...calls.shift() } : block,
    );
  const said =
    text.trim() === ""
      ? []
      : [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }];
  return [...(native?.items ?? []), ...said, ...calls];
}
