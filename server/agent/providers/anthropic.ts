/** Anthropic's Messages API. */
import type {
  ContentBlock,
  MessageCreateParamsStreaming,
  MessageDeltaUsage,
  RawMessageStreamEvent,
  StopReason,
} from "@anthropic-ai/sdk/resources/messages";
import type { Effort } from "../../protocol/caller.ts";
import type { AnswerBody, InlineImage } from "../../protocol/conversation.ts";
import { limits } from "../../protocol/limits.ts";
import { parseArguments } from "../tool-call.ts";
import { withPlainIds } from "../transcript.ts";
import { answerTooLong } from "./checked.ts";
import type { ApiRequest } from "./concessions.ts";
import { endedEarly, filtered } from "./failures.ts";
import { readEvents, type Server } from "./http.ts";
import { cachedEnds, type ModelAnswer, originOf, ProviderFailure, type SentEntry } from "./model.ts";

/** The API needs a limit. This one is asked for where the model's own is not known, and at most twice as much where it is. */
const OUTPUT_TOKENS = 32_000;
/** For models that take no effort: the share of the output that they may think for. */
const THINKING_SHARES: Record<Effort, number> = {
  none: 0,
  minimal: 0.04,
  low: 0.125,
  medium: 0.25,
  high: 0.5,
  xhigh: 0.75,
  max: 0.75,
};
const LEAST_BUDGET = 1024;

/** A call's arguments stay text, so that one which was cut short is never taken for whole. */
type Block = ContentBlock & { json?: string };

export async function anthropicMessages(endpoint: Server, request: ApiRequest): Promise<ModelAnswer> {
  const body = bodyOf(request) as MessageCreateParamsStreaming;
  const blocks = new Map<number, Block>();
  const end: { stop?: StopReason | null; usage: Partial<MessageDeltaUsage> } = { usage: {} };
  let size = 0;
  const counted = (piece: string): string => {
    if ((size += piece.length) > limits.answer || blocks.size > 3 * limits.calls) throw answerTooLong();
    return piece;
  };
  await readEvents<RawMessageStreamEvent>(endpoint, request.signal, {
    send: async (way) =>
      (await import("./anthropic-sdk.ts"))
        .clientFor(way)
        .messages.create(body, { signal: way.signal })
        .asResponse(),
    onEvent(event) {
      if (event.type === "message_start") end.usage = event.message.usage;
      else if (event.type === "message_delta") {
        end.stop = event.delta.stop_reason;
        for (const [name, count] of Object.entries(event.usage ?? {}))
          if (count) Object.assign(end.usage, { [name]: count });
      } else if (event.type === "content_block_start") {
        const block = event.content_block;
        blocks.set(event.index, block);
        counted(block.type);
        if (block.type === "tool_use") request.onProgress?.({ type: "drafting", tool: block.name });
      } else if (event.type === "content_block_delta") {
        const [block, { delta }] = [blocks.get(event.index), event];
        if (delta.type === "text_delta" && block?.type === "text") {
          block.text += counted(delta.text);
          request.onProgress?.({ type: "text", delta: delta.text });
        } else if (delta.type === "thinking_delta" && block?.type === "thinking") {
          block.thinking += counted(delta.thinking);
          request.onProgress?.({ type: "reasoning", delta: delta.thinking });
        } else if (delta.type === "signature_delta" && block?.type === "thinking")
          block.signature = delta.signature;
        else if (delta.type === "input_json_delta" && block)
          block.json = (block.json ?? "") + counted(delta.partial_json);
      }
    },
  });
  const { stop, usage } = end;
  if (!stop) throw endedEarly(endpoint.baseUrl);
  if (stop === "refusal") throw filtered();
  if (stop === "model_context_window_exceeded")
    throw new ProviderFailure(
      "overflow",
      "The answer does not fit the model's context.",
      "Start a new thread.",
    );
  const cached = usage.cache_read_input_tokens ?? null;
  const fresh = usage.input_tokens ?? null;
  return {
    body: toAnswer([...blocks.values()], stop === "max_tokens", originOf(request.configuration)),
    usage: {
      // It leaves out of its count both what the cache gave and what it took.
      input: fresh === null ? null : fresh + (cached ?? 0) + (usage.cache_creation_input_tokens ?? 0),
      cached,
      output: usage.output_tokens ?? null,
    },
  };
}

function toAnswer(blocks: Block[], isCut: boolean, origin: string): AnswerBody {
  const reasoning = blocks
    .flatMap((block) => (block.type === "thinking" && block.thinking) || [])
    .join("\n\n");
  const kept = blocks.flatMap((block): Record<string, unknown>[] => {
    if (block.type === "tool_use") return [{ type: block.type }];
    if (block.type === "text")
      return block.text.trim() === "" ? [] : [{ type: block.type, text: block.text }];
    return [{ ...block }];
  });
  const hasThought = blocks.some(({ type }) => type.endsWith("thinking"));
  return {
    text: blocks.flatMap((block) => (block.type === "text" && block.text) || []).join("\n\n"),
    calls: blocks.flatMap((block) =>
      block.type === "tool_use"
        ? { id: block.id, name: block.name, arguments: block.json || JSON.stringify(block.input ?? {}) }
        : [],
    ),
    ...(reasoning && { reasoning }),
    ...(isCut && { cut: "length" }),
    ...(hasThought && { native: { origin, blocks: kept } }),
  };
}

/** The messages come last, so that a fork shares all bytes up to its own. */
function bodyOf(request: ApiRequest): object {
  const { configuration, entries, facts, conceded, outputLimit } = request;
  const { model, system, tools, provider } = configuration;
  const mark = provider.cacheBreakpoints &&
    !conceded.has("cache_control") && { cache_control: { type: "ephemeral" } };
  const messages: { role: string; content: object[] }[] = [];
  for (const entry of entries) {
    const role = entry.role === "assistant" ? entry.role : "user";
    if (messages.at(-1)?.role !== role) messages.push({ role, content: [] });
    messages.at(-1)?.content.push(...toBlocks(withPlainIds(entry, /^[\w-]+$/)));
  }
  for (const { content } of cachedEnds(messages).flatMap((at) => messages[at] ?? []))
    content.push({ ...content.pop(), ...mark });
  const outputTokens = outputLimit ?? Math.min(facts.outputTokens ?? OUTPUT_TOKENS, 2 * OUTPUT_TOKENS);
  return {
    model,
    stream: true,
    max_tokens: outputTokens,
    ...thinkingOf(request, outputTokens),
    ...(tools.length > 0 && {
      tools: tools.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters })),
    }),
    system: [{ type: "text", text: system, ...mark }],
    messages,
  };
}

function thinkingOf({ effort, facts }: ApiRequest, outputTokens: number): object {
  if (effort === "none") return { thinking: { type: "disabled" } };
  const adaptive = { thinking: { type: "adaptive", display: "summarized" } };
  if (effort === undefined) return facts.thinking === "adaptive" ? adaptive : {};
  if (facts.thinking !== "budget")
    return { ...adaptive, output_config: { effort: effort === "minimal" ? "low" : effort } };
  const budget = Math.max(LEAST_BUDGET, Math.floor(outputTokens * THINKING_SHARES[effort]));
  return { thinking: { type: "enabled", budget_tokens: budget } };
}

function toBlocks(entry: SentEntry): object[] {
  const said = entry.text.trim() === "" ? [] : [{ type: "text", text: entry.text }];
  if (entry.role !== "assistant") {
    const content = [...(entry.images ?? []).map(toImageBlock), ...said];
    if (entry.role === "tool") return [{ type: "tool_result", tool_use_id: entry.call, content }];
    return content.length > 0 ? content : [{ type: "text", text: "(Empty.)" }];
  }
  const calls = entry.calls.map((call) => ({
    type: "tool_use",
    id: call.id,
    name: call.name,
    input: parseArguments(call),
  }));
  return (
    entry.native?.blocks?.map((block) => (block.type === "tool_use" && calls.shift()) || block) ?? [
      ...said,
      ...calls,
    ]
  );
}

function toImageBlock({ type, base64 }: InlineImage): object {
  return { type: "image", source: { type: "base64", media_type: type, data: base64 } };
}
