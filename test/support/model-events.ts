import type { Reply } from "./model.ts";

/** A reply as server-sent events: its content, and what ends it. */
interface Events {
  content: string[];
  end: string[];
}

export function chatEvents(reply: Reply, body: { stream_options?: { include_usage?: boolean } }): Events {
  const { text = "", reasoning = "", calls = [], usage } = reply;
  const chunk = (fields: object) =>
    `data: ${JSON.stringify({ object: "chat.completion.chunk", ...fields })}\n\n`;
  const choice = (delta: object, finish_reason: string | null = null) =>
    chunk({ choices: [{ index: 0, delta, finish_reason }] });
  const deltas = reply.deltas ?? [
    { role: "assistant" },
    ...pieces(reasoning).map((reasoning_content) => ({ reasoning_content })),
    ...pieces(text).map((content) => ({ content })),
    ...calls.flatMap(({ id, name, args }, index) => [
      { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
      ...pieces(JSON.stringify(args)).map((piece) => ({
        tool_calls: [{ index, function: { arguments: piece } }],
      })),
    ]),
  ];
  const counts = usage && {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    prompt_tokens_details: { cached_tokens: usage.cached },
  };
  return {
    content: deltas.map((delta) => choice(delta)),
    end: [
      choice({}, reply.finish ?? (calls.length > 0 ? "tool_calls" : "stop")),
      ...(counts && body.stream_options?.include_usage ? [chunk({ choices: [], usage: counts })] : []),
      "data: [DONE]\n\n",
    ],
  };
}

export function responsesEvents({ text = "", reasoning, calls = [], usage }: Reply, id: string): Events {
  const event = (type: string, fields: object) =>
    `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;
  const summary = [{ type: "summary_text", text: reasoning }];
  const output = [
    ...(reasoning
      ? [{ type: "reasoning", id: `rs_${id}`, summary, encrypted_content: `sealed:${reasoning}` }]
      : []),
    ...(text ? [{ type: "message", role: "assistant", content: [{ type: "output_text", text }] }] : []),
    ...calls.map(({ id: call_id, name, args }) => ({
      type: "function_call",
      id: `fc_${call_id}`,
      call_id,
      name,
      arguments: JSON.stringify(args),
    })),
  ];
  const counts = usage && {
    input_tokens: usage.input,
    output_tokens: usage.output,
    input_tokens_details: { cached_tokens: usage.cached },
  };
  return {
    content: [
      event("response.created", { response: { id, status: "in_progress", output: [] } }),
      ...pieces(reasoning ?? "").map((delta) => event("response.reasoning_summary_text.delta", { delta })),
      ...pieces(text).map((delta) => event("response.output_text.delta", { delta })),
      ...output.map((item, output_index) => event("response.output_item.done", { item, output_index })),
    ],
    end: [event("response.completed", { response: { id, status: "completed", output, usage: counts } })],
  };
}

/** Short text streams in small pieces, and long text in no more than fifty. */
function pieces(text: string) {
  const size = Math.max(8, Math.ceil(text.length / 50));
  return Array.from({ length: Math.ceil(text.length / size) }, (_, at) =>
    text.slice(at * size, (at + 1) * size),
  );
}
