import type { ChatCompletionCreateParamsStreaming } from "openai/resources/chat/completions";
import type { CompletionUsage } from "openai/resources/completions";
import { noUsage } from "../../protocol/turn-view.ts";
import { parseArguments } from "../tool-call.ts";
import { ChatAssembler, type ChatDelta } from "./chat-assembler.ts";
import { chatRequest, dispensable, SHAPES, type Unsupported } from "./chat-request.ts";
import { endedEarly } from "./failures.ts";
import { readEvents, type Server } from "./http.ts";
import { type Model, type ModelAnswer, type ModelRequest, originOf, ProviderFailure } from "./model.ts";

interface Chunk {
  choices?: { delta?: ChatDelta; message?: ChatDelta; finish_reason?: string | null }[] | null;
  usage?: (Partial<CompletionUsage> & { prompt_cache_hit_tokens?: number }) | null;
}

/** What each origin has refused since the host started, so that it is asked only once. */
const learned = new Map<string, Unsupported>();

/** Any OpenAI-compatible server. One that names an optional field in its refusal is asked again without it. */
export function chatCompletions(endpoint: Server): Model {
  return async (request) => {
    const origin = originOf(request.configuration);
    const unsupported = new Set(learned.get(origin));
    for (;;) {
      try {
        const answer = await stream(endpoint, request, unsupported);
        learned.set(origin, unsupported);
        return answer;
      } catch (error) {
        const refused = blamedBy(error, request).find((name) => !unsupported.has(name));
        if (refused === undefined) throw error;
        unsupported.add(refused);
      }
    }
  };
}

function blamedBy(error: unknown, { entries }: ModelRequest): string[] {
  if (!(error instanceof ProviderFailure)) return [];
  const { message, trouble } = error;
  // Whatever the status: llama.cpp reports a chat template's complaint as its own fault, with a 500.
  const shapes = Object.entries(SHAPES).flatMap(([name, words]) => (words.test(message) ? name : []));
  const fields = trouble === "rejected" ? dispensable(entries) : [];
  return [...shapes, ...fields.filter((name) => message.includes(name))];
}

async function stream(
  endpoint: Server,
  request: ModelRequest,
  unsupported: Unsupported,
): Promise<ModelAnswer> {
  const body = chatRequest(
    request.configuration,
    request.entries,
    unsupported,
  ) as ChatCompletionCreateParamsStreaming;
  const assembler = new ChatAssembler(request.configuration.tools.map(({ name }) => name));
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
  const answer = assembler.answer(originOf(request.configuration));
  // A gateway marks the end also when its own connection broke, so half a call says more than the mark.
  const whole = finish !== "" || (markedDone && answer.calls.every(parseArguments));
  if (finish === "error" || !whole) throw endedEarly(endpoint.baseUrl);
  if (finish === "content_filter") {
    throw new ProviderFailure(
      "fatal",
      "The provider's content filter stopped the answer.",
      "Reword the prompt.",
    );
  }
  return { body: finish === "length" ? { ...answer, cut: "length" } : answer, usage };
}
