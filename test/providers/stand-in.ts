import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { presets } from "../../server/protocol/providers.ts";
import { listen } from "../agent/support.ts";
import { project } from "../support/project.ts";
import { impersonate } from "./impersonate.ts";

export const KEY = "sk-stand-in-0123456789";

/**
 * A project that is set up with a preset's address, a key and a model, and nothing else. A stand-in answers there.
 *
 * A maker gives `title`, `models`, `admits(headers)`, `badKey`, and `routes`. A route gives a document, or is an API:
 * `refusal(body)` holds its rules, and `events(reply, body)` streams a scripted reply.
 */
export async function withStandIn(maker, files = {}, options = {}) {
  const [queue, requests, refused] = [[], [], []];
  const routes = maker.routes();
  const serve = async (request, response) => {
    const send = ({ status = 200, headers = {}, json }) =>
      response
        .writeHead(status, { "content-type": "application/json", ...headers })
        .end(JSON.stringify(json));
    const raw = await text(request);
    const body = raw ? JSON.parse(raw) : undefined;
    const path = new URL(request.url, "http://stand-in").pathname;
    if (!maker.admits(request.headers, path)) return send(maker.badKey);
    const route = routes[`${request.method} ${path}`];
    if (!route) return send({ status: 404, json: { error: { message: "No such route." } } });
    if (typeof route === "function") return send({ json: route(body) });
    const refusal = route.refusal(body);
    if (refusal) {
      refused.push(JSON.stringify(refusal.json));
      return send(refusal);
    }
    if (!body.stream) return send({ json: { choices: [] } });
    const serial = requests.push({ path, raw, body, time: Date.now() });
    const next = queue.shift() ?? (body.tools ? "Done." : "A summary.");
    if (next.json) return send(next);
    const reply = typeof next === "string" ? { text: next } : next;
    const calls = (reply.calls ?? []).map((call, at) => ({ ...call, id: call.id ?? `call_${serial}_${at}` }));
    return response
      .writeHead(200, { "content-type": "text/event-stream" })
      .end(route.events({ ...reply, calls }, body, serial).join(""));
  };
  const preset = presets.find(({ title }) => title === maker.title);
  const address = new URL(preset.baseUrl.replace("NAME", "example"));
  const listener = (request, response) => void serve(request, response);
  const isHosted = address.protocol === "https:";
  const network = isHosted ? await impersonate(address.host, listener) : {};
  if (!isHosted) address.host = await listen(createServer(listener));
  const env = {
    ...network,
    OPENAI_BASE_URL: address.href,
    OPENAI_API_KEY: isHosted ? KEY : "",
    FORKPOINT_MODEL: maker.models.main,
    ...options.env,
  };
  const p = await project(files, { ...options, env });
  return {
    ...p,
    requests,
    refused,
    routes,
    script: (...replies) => void queue.push(...replies),
    last: () => requests.at(-1),
  };
}

export const bearer = (headers) => headers.authorization === `Bearer ${KEY}`;

/** An error in OpenAI's shape, which most others have taken over. */
export const error = (status: number, message: string, more = {}, headers = {}) => ({
  status,
  headers,
  json: { error: { message, ...more } },
});

/** Whether any part of a JSON value passes a test. */
export const anywhere = (value, test) =>
  typeof value === "object" &&
  value !== null &&
  (test(value) || Object.values(value).some((each) => anywhere(each, test)));

/** Counts four characters to a token, and as cached the longest start that an earlier request had too. */
export function prefixCache() {
  const seen = [];
  return (...parts) => {
    const sent = JSON.stringify(parts);
    const shared = (other) => {
      let length = 0;
      while (length < sent.length && sent[length] === other[length]) length++;
      return length;
    };
    const cached = Math.max(0, ...seen.map(shared));
    seen.push(sent);
    return { input: Math.ceil(sent.length / 4), cached: Math.floor(cached / 4), output: 5 };
  };
}
