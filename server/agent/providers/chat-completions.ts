import type { ChatCompletionCreateParamsStreaming } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import type { Endpoint } from "../../protocol/caller.ts";
import { noUsage } from "../../protocol/turn-view.ts";
import { ChatAssembler, type ChatDelta } from "./chat-assembler.ts";
import { chatRequest, dispensable, type Refusals, UNALTERNATED } from "./chat-request.ts";
import { readEvents } from "./http.ts";
import {
  endedEarly,
  type Model,
  type ModelAnswer,
  type ModelRequest,
  originOf,
  ProviderFailure,
} from "./model.ts";

interface Chunk {
  choices?: { delta?: ChatDelta; message?: ChatDelta; finish_reason?: string | null }[] | null;
  usage?: (Partial<CompletionUsage> & { prompt_cache_hit_tokens?: number }) | null;
}

/** What each origin has refused since the host started, so that it is asked only once. */
const learned = new Map<string, Refusals>();

/** Any OpenAI-compatible server. One that names an optional field in its refusal is asked again without it. */
export function chatCompletions(endpoint: Endpoint): Model {
  return async (request) => {
    const origin = originOf(request.configuration);
    const refusals = new Set(learned.get(origin));
    for (;;) {
      try {
        const answer = await stream(endpoint, request, refusals);
        learned.set(origin, refusals);
        return answer;
      } catch (error) {
        const refused = dispensable(request.entries).find(
          (name) => !refusals.has(name) && blames(error, name),
        );
        if (refused === undefined) throw error;
        refusals.add(refused);
      }
    }
  };
}

/** llama.cpp reports a chat template's complaint as its own fault, with a 500. */
function blames(error: unknown, name: string): boolean {
  if (!(error instanceof ProviderFailure) || !error.message.includes(name)) return false;
  return error.trouble === "rejected" || name === UNALTERNATED;
}

async function stream(endpoint: Endpoint, request: ModelRequest, refusals: Refusals): Promise<ModelAnswer> {
  const body = chatRequest(
    request.configuration,
    request.entries,
    refusals,
  ) as ChatCompletionCreateParamsStreaming;
  const assembler = new ChatAssembler();
  let finish = "";
  let usage = noUsage;
  const { markedDone } = await readEvents<Chunk>(endpoint, request.signal, {
    send: (client, options) => client.chat.completions.create(body, options),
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
  if (finish === "error" || (finish === "" && !markedDone)) throw endedEarly(endpoint.baseUrl);
  if (finish === "content_filter") {
    throw new ProviderFailure(
      "fatal",
      "The provider's content filter stopped the answer.",
      "Reword the prompt.",
    );
  }
  const answer = assembler.answer(originOf(request.configuration));
  return { body: finish === "length" ? { ...answer, cut: "length" } : answer, usage };
}
