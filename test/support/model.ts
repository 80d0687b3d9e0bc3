import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readText } from "node:stream/consumers";
import { chatEvents, responsesEvents } from "./model-events.ts";
import { chatFault, fromResponsesInput } from "./model-history.ts";

/** What the scripted model does with one request. A string is a plain answer. */
export interface Reply {
  text?: string;
  calls?: Call[];
  reasoning?: string;
  /** Chat Completions deltas to send as they are, in place of the above. */
  deltas?: object[];
  finish?: string;
  /** Null reports none. By default a token is a character, and the longest prefix seen before is cached. */
  usage?: { input: number; cached: number; output: number } | null;
  /** Holds the stream open after its content, before its end. */
  hold?: Promise<unknown>;
  /** Stops after the content: `close` ends the body cleanly, `reset` destroys the socket. */
  break?: "close" | "reset";
  /** Answers with an HTTP error. */
  status?: number;
  error?: object;
  headers?: Record<string, string>;
}

export interface Call {
  name: string;
  args: object;
  id?: string;
}

export type Script = string | Reply | ((request: ModelRequest) => string | Reply | Promise<string | Reply>);

export interface ModelRequest {
  api: "chat" | "responses";
  headers: IncomingMessage["headers"];
  raw: string;
  // oxlint-disable-next-line typescript/no-explicit-any -- Tests look anywhere in a request.
  body: any;
  /** The whole history in Chat Completions' shape, for either API, with each content as plain text. */
  messages: HistoryMessage[];
  /** The last user message. */
  prompt: string;
  /** The tool results that follow the last answer. */
  results: string[];
}

export interface HistoryMessage {
  role: string;
  content: string;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export type ScriptedModel = Awaited<ReturnType<typeof startModel>>;

export const call = (name: string, args: object, id?: string): Call => ({ name, args, id });

export const write = (path: string, content: string): Reply => ({
  calls: [call("write_file", { path, content })],
});

export const command = (line: string, more = {}): Call => call("run_command", { command: line, ...more });

/**
 * A model server on loopback that plays a script. Like a real provider, it answers 400 to a malformed
 * history, 401 to a wrong key and 404 to an unknown model.
 */
export async function startModel({
  key = "sk-scripted-0123456789",
  models = ["scripted", "other"],
  port = 0,
} = {}) {
  const queue: Script[] = [];
  const stored = new Map<string, HistoryMessage[]>();
  const prefixes: string[] = [];
  let fallback: Script = { status: 400, error: { message: "The script has no reply left." } };

  const server = createServer((request, response) => {
    serve(request, response).catch((error: unknown) => {
      model.rejected.push(`The script threw: ${String(error)}`);
      response.destroy();
    });
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;

  const model = {
    url,
    key,
    /** For a client's environment. */
    env: { OPENAI_BASE_URL: url, OPENAI_API_KEY: key, FORKPOINT_MODEL: models[0] as string },
    requests: [] as ModelRequest[],
    /** Why each malformed request was refused. */
    rejected: [] as string[],
    /** Queues one reply for each of the next requests. */
    script: (...replies: Script[]) => void queue.push(...replies),
    /** Answers whenever the queue is empty. */
    otherwise: (reply: Script) => void (fallback = reply),
    /** Forgets every stored response, as a provider does after a while. */
    forget: () => stored.clear(),
    close: async () => {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return model;

  async function serve(incoming: IncomingMessage, response: ServerResponse) {
    const send = (status: number, json: object, headers = {}) =>
      void response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(json));
    const refuse = (status: number, message: string, code?: string) =>
      send(status, { error: { message, code } });

    const raw = await readText(incoming);
    const given = incoming.headers.authorization ?? "";
    if (key && given !== `Bearer ${key}`) return refuse(401, `Incorrect API key provided: ${given.slice(7)}`);
    if (incoming.url === "/v1/models")
      return send(200, { object: "list", data: models.map((id) => ({ id })) });
    const api = ({ "/v1/chat/completions": "chat", "/v1/responses": "responses" } as const)[
      incoming.url ?? ""
    ];
    if (!api) return refuse(404, "No such route.");

    const body = JSON.parse(raw);
    if (!models.includes(body.model))
      return refuse(404, `The model ${body.model} does not exist.`, "model_not_found");
    const earlier = body.previous_response_id ? stored.get(body.previous_response_id) : [];
    if (!earlier) return refuse(400, "Previous response not found.", "previous_response_not_found");
    const history = api === "chat" ? body.messages : [...earlier, ...fromResponsesInput(body.input)];
    const fault = chatFault(history, body.tools);
    if (fault) {
      model.rejected.push(fault);
      return refuse(400, fault);
    }

    const request = describe(api, incoming, raw, body, history);
    const serial = model.requests.push(request);
    const next = queue.shift() ?? fallback;
    const scripted = typeof next === "function" ? await next(request) : next;
    const reply: Reply = typeof scripted === "string" ? { text: scripted } : scripted;
    if (reply.status) {
      return send(
        reply.status,
        { error: reply.error ?? { message: `Status ${reply.status}.` } },
        reply.headers,
      );
    }

    const calls = (reply.calls ?? []).map((each, index) => ({
      ...each,
      id: each.id ?? `call_${serial}_${index}`,
    }));
    const full = { ...reply, calls, usage: reply.usage === undefined ? count(request, reply) : reply.usage };
    const id = `resp_${serial}`;
    if (api === "responses" && body.store !== false) stored.set(id, [...history, asMessage(full)]);
    const { content, end } = api === "chat" ? chatEvents(full, body) : responsesEvents(full, id);

    response.writeHead(200, { "content-type": "text/event-stream" });
    await new Promise((resolve) => response.write(content.join(""), resolve));
    await reply.hold;
    if (reply.break === "reset") response.destroy();
    else response.end(reply.break ? "" : end.join(""));
  }

  function count({ body, messages }: ModelRequest, reply: Reply) {
    const prefix = JSON.stringify([body.model, body.tools, body.instructions, messages]);
    const cached = Math.max(0, ...prefixes.map((other) => sharedLength(prefix, other)));
    prefixes.push(prefix);
    return { input: prefix.length, cached, output: reply.text?.length ?? 1 };
  }
}

function describe(
  api: ModelRequest["api"],
  { headers }: IncomingMessage,
  raw: string,
  body: unknown,
  history: HistoryMessage[],
): ModelRequest {
  const plain = (content: string | { text: string }[] | null) =>
    Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? "");
  const messages = history.map((message) => ({ ...message, content: plain(message.content) }));
  const recent = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const prompt = messages.findLast(({ role }) => role === "user")?.content ?? "";
  const results = recent.filter(({ role }) => role === "tool").map(({ content }) => content);
  return { api, headers, raw, body, messages, prompt, results };
}

function asMessage({
  text = "",
  calls,
}: {
  text?: string;
  calls: (Call & { id: string })[];
}): HistoryMessage {
  const tool_calls = calls.map(({ id, name, args }) => ({
    id,
    function: { name, arguments: JSON.stringify(args) },
  }));
  return { role: "assistant", content: text, ...(calls.length > 0 && { tool_calls }) };
}

function sharedLength(a: string, b: string) {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}
