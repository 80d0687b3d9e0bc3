import type { ChatCompletionCreateParamsStreaming } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { noUsage } from "../../protocol/turn-view.ts";
import { parseArguments } from "../tool-call.ts";
import { ChatAssembler, type ChatDelta } from "./chat-assembler.ts";
import { chatRequest } from "./chat-request.ts";
import type { ApiRequest } from "./concessions.ts";
import { endedEarly, filtered } from "./failures.ts";
import { readEvents, type Server } from "./http.ts";
import { type ModelAnswer, originOf } from "./model.ts";

interface Chunk {
  choices?: { delta?: ChatDelta; message?: ChatDelta; finish_reason?: string | null }[] | null;
  usage?: (Partial<CompletionUsage> & { prompt_cache_hit_tokens?: number }) | null;
}

/** Chat Completions, as any OpenAI-compatible server speaks it. */
export async function chatCompletions(endpoint: Server, request: ApiRequest): Promise<ModelAnswer> {
  const body = chatRequest(request) as ChatCompletionCreateParamsStreaming;
  const assembler = new ChatAssembler(request.configuration.tools.map(({ name }) => name));
  let finish = "";
  let usage = noUsage;
  const { markedDone } = await readEvents<Chunk>(endpoint, request.signal, {
    send: async (way) =>
      (await import("./openai-sdk.ts"))
        .clientFor(way)
        .chat.completions.create(body, { signal: way.signal })
        .asResponse(),
    onEvent({ choices, usage: counts }) {
      const choice = choices?.[0];
      const { text, reasoning } = assembler.add(choice?.delta ?? choice?.message ?? {});
      if (reasoning) request.onProgress?.({ type: "reasoning", delta: reasoning });
      if (text) request.onProgress?.({ type: "text", delta: text });
      for (const call of choice?.delta?.tool_calls ?? []) {
        if (call.function?.name) request.onProgress?.({ type: "drafting", tool: call.function.name });
      }
      finish = choice?.finish_reason || finish;
      if (!counts) return;
      const cached = counts.prompt_tokens_details?.cached_tokens ?? counts.prompt_cache_hit_tokens ?? null;
      usage = { input: counts.prompt_tokens ?? null, cached, output: counts.completion_tokens ?? null };
    },
  });
  const answer = assembler.answer(originOf(request.configuration));
  // A gateway marks the end also when its own connection broke, so half a call says more than the mark.
  const whole = finish !== "" || (markedDone && answer.calls.every(parseArguments));
  if (/^(error|insufficient_system_resource)$/.test(finish) || !whole) throw endedEarly(endpoint.baseUrl);
  if (finish === "content_filter") throw filtered();
  return { body: finish === "length" ? { ...answer, cut: "length" } : answer, usage };
}
