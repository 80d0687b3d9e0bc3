import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** This prompt is answered slowly and at length. Any other gets one section at once. */
export const STREAM_PROMPT = "Stream a long answer";

const SECTION =
  "## A section\n\nIt reads `config.ts` once and **keeps** the result, so a later call costs nothing.\n\n" +
  "- The cache is keyed by path.\n- A change drops its entry.\n\n```ts\nconst config = cache.get(path) ?? load(path);\n```\n\n";
const SECTIONS = 25;
const PIECE = { characters: 5, ms: 10 };

/** A Chat Completions endpoint on loopback that streams at about 100 pieces a second. */
export async function startEndpoint(): Promise<{ url: string; env: NodeJS.ProcessEnv; close: () => void }> {
  const server = createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const send = (delta: object, finish: string | null = null): void =>
      void response.write(
        `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`,
      );
    void readText(request).then(async (body) => {
      const { messages } = JSON.parse(body) as { messages: { content: string }[] };
      response.writeHead(200, { "content-type": "text/event-stream" });
      const call = callFor(messages.at(-1)?.content ?? "");
      if (call) {
        send({ tool_calls: [{ index: 0, id: `call_${messages.length}`, type: "function", function: call }] });
        send({}, "tool_calls");
        return void response.end("data: [DONE]\n\n");
      }
      const isLong = messages.at(-1)?.content === STREAM_PROMPT;
      const text = SECTION.repeat(isLong ? SECTIONS : 1);
      const size = isLong ? PIECE.characters : text.length;
      for (let at = 0; at < text.length; at += size) {
        send({ content: text.slice(at, at + size) });
        if (isLong) await sleep(PIECE.ms);
      }
      send({}, "stop");
      response.end("data: [DONE]\n\n");
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  const env = {
    OPENAI_BASE_URL: url,
    OPENAI_API_KEY: "unused",
    FORKPOINT_MODEL: "scripted",
    FORKPOINT_API: "chat",
  };
  return { url, env, close: () => server.close() };
}

/** A prompt that starts with "Question" reads a file first, and one that starts with "$ " runs that command. */
function callFor(prompt: string): { name: string; arguments: string } | undefined {
  if (prompt.startsWith("Question")) return { name: "read_file", arguments: '{"path":"config.ts"}' };
  if (!prompt.startsWith("$ ")) return undefined;
  return { name: "run_command", arguments: JSON.stringify({ command: prompt.slice(2) }) };
}
