import { createHash } from "node:crypto";
import type { Configuration } from "../../protocol/conversation.ts";
import type { TranscriptEntry } from "../transcript.ts";
import { originOf } from "./model.ts";

/** What a server turned out not to accept: a field's name, or one of the {@link SHAPES}. */
export type Unsupported = ReadonlySet<string>;

/** What only some servers refuse in a history, with the words in which they do. */
export const SHAPES = {
  /** Two user messages in a row, or one straight after a tool result. */
  unalternated: /alternate|role .user. after role .tool.|successive user/i,
  /** The call ids of another provider, which a fork inherits. */
  foreignIds: /tool.call.ids? (was|should|must)|tool_(calls\[\d+\]|use)\.id\b/i,
};

interface ChatMessage {
  role: string;
  content: string | object[] | null;
  [field: string]: unknown;
}

/** The body of a Chat Completions request. The messages come last, so that a fork shares all bytes up to its own. */
export function chatRequest(
  configuration: Configuration,
  entries: TranscriptEntry[],
  unsupported: Unsupported,
): object {
  const { model, system, tools, cacheKey, provider } = configuration;
  const origin = originOf(configuration);
  const ordered = unsupported.has("unalternated") ? alternating(entries) : entries;
  const sent = unsupported.has("foreignIds") ? ordered.map(withPlainIds) : ordered;
  const messages = [
    { role: "system", content: system },
    ...sent.map((entry) => toMessage(entry, origin, unsupported)),
  ];
  const marksCache = provider.cacheBreakpoints && !unsupported.has("cache_control");
  return {
    model,
    stream: true,
    ...without(unsupported, { stream_options: { include_usage: true }, prompt_cache_key: cacheKey }),
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: "function", function: tool })) }),
    messages: marksCache ? withBreakpoints(messages) : messages,
  };
}

/** The fields of this request that a server could do without. */
export function dispensable(entries: TranscriptEntry[]): string[] {
  const native = entries.flatMap((entry) =>
    entry.role === "assistant" ? [entry.native?.fields ?? {}, ...(entry.native?.callFields ?? [])] : [],
  );
  return ["stream_options", "prompt_cache_key", "cache_control", ...new Set(native.flatMap(Object.keys))];
}

function toMessage(entry: TranscriptEntry, origin: string, unsupported: Unsupported): ChatMessage {
  if (entry.role === "user") return { role: "user", content: entry.text };
  if (entry.role === "tool") return { role: "tool", tool_call_id: entry.call, content: entry.text };
  const native = entry.native?.origin === origin ? entry.native : undefined;
  const calls = entry.calls.map(({ id, name, arguments: args }, index) => ({
    id,
    type: "function",
    function: { name, arguments: args },
    ...without(unsupported, native?.callFields?.[index]),
  }));
  return {
    role: "assistant",
    content: entry.text.trim() === "" ? null : entry.text,
    ...without(unsupported, native?.fields),
    ...(calls.length > 0 && { tool_calls: calls }),
  };
}

function without(unsupported: Unsupported, fields: Record<string, unknown> = {}): Record<string, unknown> {
  return Object.fromEntries(Object.entries(fields).filter(([name]) => !unsupported.has(name)));
}

function alternating(entries: TranscriptEntry[]): TranscriptEntry[] {
  const result: TranscriptEntry[] = [];
  for (const entry of entries) {
    const last = result.at(-1);
    if (entry.role === "user" && last?.role === "user") last.text += `\n\n${entry.text}`;
    else if (entry.role === "user" && last?.role === "tool") {
      result.push({ role: "assistant", text: "(Interrupted.)", calls: [] }, { ...entry });
    } else result.push({ ...entry });
  }
  return result;
}

/** Nine letters and digits is the one form that every provider accepts. A hash gives each request the same. */
function withPlainIds(entry: TranscriptEntry): TranscriptEntry {
  const plain = (id: string): string =>
    /^[a-z\d]{9}$/i.test(id) ? id : createHash("sha256").update(id).digest("hex").slice(0, 9);
  if (entry.role === "user") return entry;
  if (entry.role === "tool") return { ...entry, call: plain(entry.call) };
  return { ...entry, calls: entry.calls.map((call) => ({ ...call, id: plain(call.id) })) };
}

/**
 * Marks the system prompt, the end of this request and the end of the one before: the first is shared by
 * every thread, the second is written to the cache, and the third is where a fork finds its parent's entry.
 */
function withBreakpoints(messages: ChatMessage[]): ChatMessage[] {
  const previousEnd = messages.findLastIndex(({ role }) => role === "assistant") - 1;
  const marked = new Set([0, previousEnd, messages.length - 1]);
  return messages.map((message, index) => {
    if (message.role === "assistant") return message;
    const mark = marked.has(index) && { cache_control: { type: "ephemeral" } };
    return { ...message, content: [{ type: "text", text: message.content, ...mark }] };
  });
}
