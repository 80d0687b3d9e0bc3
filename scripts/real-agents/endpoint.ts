import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

export interface Call {
  name: string;
  input: Record<string, unknown>;
}

export interface Endpoint {
  url: string;
  /** The body of each request that offered the tool. */
  requests: string[];
  /** When each of those came, by `performance.now`. */
  times: number[];
  /** The next request that offers this tool gets this call. Every other gets {@link ANSWER}. */
  plan(call: Call): void;
  /** While this is set, every request gets an error. */
  refuse(isRefusing: boolean): void;
  close(): void;
}

const REFUSAL = JSON.stringify({
  error: { type: "invalid_request_error", code: 400, message: "The model is closed." },
});

export const ANSWER = "I wrote the file.";

/** A scripted model on loopback that streams in the format of whichever API it is asked through. */
export async function startEndpoint(): Promise<Endpoint> {
  const requests: string[] = [];
  const times: number[] = [];
  const planned: Call[] = [];
  let tool = "";
  let isRefusing = false;
  let serial = 0;
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const stream = Object.entries(streams).find(([path]) =>
        request.url?.split("?")[0]?.endsWith(path),
      )?.[1];
      if (!stream) return response.writeHead(404).end();
      if (isRefusing) return response.writeHead(400, { "content-type": "application/json" }).end(REFUSAL);
      const offersTool = body.includes(`"name":"${tool}"`);
      if (offersTool) times[requests.push(body) - 1] = performance.now();
      response.writeHead(200, { "content-type": "text/event-stream" });
      for (const event of stream(offersTool ? planned.shift() : undefined, `call_${++serial}`)) {
        response.write(
          `${"type" in event ? `event: ${String(event.type)}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
        );
      }
      return response.end(stream === chatCompletions ? "data: [DONE]\n\n" : "");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    times,
    plan(call) {
      tool = call.name;
      planned.push(call);
    },
    refuse: (now) => (isRefusing = now),
    close: () => server.close(),
  };
}

const streams: Record<string, (call: Call | undefined, id: string) => object[]> = {
  "/messages": anthropicMessages,
  "/responses": responses,
  "/chat/completions": chatCompletions,
  ":streamGenerateContent": gemini,
};

function anthropicMessages(call: Call | undefined, id: string): object[] {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [],
    usage,
  };
  const [block, delta] = call
    ? [
        { type: "tool_use", id, name: call.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: ANSWER },
      ];
  return [
    { type: "message_start", message },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function responses(call: Call | undefined, id: string): object[] {
  const item = call
    ? { type: "function_call", call_id: id, name: call.name, arguments: JSON.stringify(call.input) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: ANSWER }] };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id } },
  ];
}

function chatCompletions(call: Call | undefined, id: string): object[] {
  const asked = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = asked
    ? { tool_calls: [{ index: 0, id, type: "function", function: asked }] }
    : { content: ANSWER };
  const choice = {
    index: 0,
    delta: { role: "assistant", ...delta },
    finish_reason: call ? "tool_calls" : "stop",
  };
  return [{ id, object: "chat.completion.chunk", model: "scripted", choices: [choice] }];
}

function gemini(call: Call | undefined): object[] {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: ANSWER };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}
