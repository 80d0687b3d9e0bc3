/** The body of a Chat Completions request. */
import { withImagesAfterResults } from "../transcript.ts";
import type { ApiRequest } from "./concessions.ts";
import { cachedEnds, dataUrl, type SentEntry } from "./model.ts";

interface ChatMessage {
  role: string;
  content: string | object[] | null;
  [field: string]: unknown;
}

/** What Gemini documents for a call that it did not make itself. */
const NO_SIGNATURE = { extra_content: { google: { thought_signature: "skip_thought_signature_validator" } } };

/** The messages come last, so that a fork shares all bytes up to its own. */
export function chatRequest({ configuration, entries, conceded, effort, outputLimit }: ApiRequest): object {
  const { model, system, tools, cacheKey, provider } = configuration;
  const sent = withImagesAfterResults(entries);
  const messages = [
    { role: "system", content: system },
    ...(conceded.has("alternating") ? alternating(sent) : sent).map((entry) => toMessage(entry, conceded)),
  ];
  const marksCache = provider.cacheBreakpoints && !conceded.has("cache_control");
  return {
    model,
    stream: true,
    ...without(conceded, { stream_options: { include_usage: true }, prompt_cache_key: cacheKey }),
    reasoning_effort: effort,
    max_tokens: outputLimit,
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
    messages: marksCache ? withBreakpoints(messages) : messages,
  };
}

function toMessage(entry: SentEntry, conceded: ReadonlySet<string>): ChatMessage {
  if (entry.role === "tool") return { role: "tool", tool_call_id: entry.call, content: entry.text };
  if (entry.role === "user") {
    const images = entry.images?.map((image) => ({ type: "image_url", image_url: { url: dataUrl(image) } }));
    return { role: "user", content: images ? [...images, { type: "text", text: entry.text }] : entry.text };
  }
  const { native } = entry;
  const calls = entry.calls.map(({ id, name, arguments: args }, index) => ({
    id,
    type: "function",
    function: { name, arguments: args },
    ...(conceded.has("signaturesEverywhere") && index === 0 && NO_SIGNATURE),
    ...without(conceded, native?.callFields?.[index]),
  }));
  const fields = without(conceded, native?.fields);
  // Some take no empty one.
  if (conceded.has("reasoningEverywhere")) fields.reasoning_content ||= " ";
  return {
    role: "assistant",
    content: entry.text.trim() === "" ? null : entry.text,
    ...fields,
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function without(
  conceded: ReadonlySet<string>,
  fields: Record<string, unknown> = {},
): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !conceded.has(name)));
}

function alternating(entries: SentEntry[]): SentEntry[] {
  const result: SentEntry[] = [];
  for (const entry of entries) {
    const last = result.at(-1);
    if (entry.role === "user" && last?.role === "user") {
      last.text += `\n\n${entry.text}`;
      if (entry.images) last.images = [...(last.images ?? []), ...entry.images];
    } else if (entry.role === "user" && last?.role === "tool") {
      result.push({ role: "assistant", text: "(Interrupted.)", calls: [] }, { ...entry });
    } else result.push({ ...entry });
  }
  return result;
}

function withBreakpoints(messages: ChatMessage[]): ChatMessage[] {
  const marked = [0, ...cachedEnds(messages)];
  return messages.map((message, index) => {
    const { role, content } = message;
    if (role === "assistant") return message;
    const parts = Array.isArray(content) ? content : [{ type: "text", text: content }];
    const mark = marked.includes(index) && { cache_control: { type: "ephemeral" } };
    return { ...message, content: parts.with(-1, { ...parts.at(-1), ...mark }) };
  });
}
