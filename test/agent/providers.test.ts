import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { call, write } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure } from "../support/project.ts";
import { listen, never } from "./support.ts";

const piece = (fields: object, name: string | undefined, args: string) => ({
  tool_calls: [{ ...fields, function: { name, arguments: args } }],
});
const now = { "retry-after": "0" };

function pausesOf(workspace) {
  const pauses = [];
  workspace.on("turn", (event) => event.type === "pause" && event.pause && pauses.push(event.pause));
  return pauses;
}

test("a wrong key, an unknown model and a dead endpoint each name their cause, and retry goes on", async () => {
  const p = await withModel();
  const closed = createServer();
  await once(closed.listen(0, "127.0.0.1"), "listening");
  const dead = `http://127.0.0.1:${closed.address().port}/v1`;
  closed.close();
  const mistakes = [
    [{ OPENAI_BASE_URL: dead }, /Cannot reach .*ECONNREFUSED/, /base URL/],
    [{ FORKPOINT_MODEL: "typo" }, /typo does not exist/, /forkpoint models/],
    [{ OPENAI_API_KEY: "sk-wrong-0123456789" }, /key was refused.*\[key hidden\]/, /OPENAI_API_KEY/],
    [{ OPENAI_BASE_URL: "localhost:11434" }, /not an http/, /Give one/],
    [{ OPENAI_BASE_URL: "", OPENAI_API_KEY: "" }, /No model is set up/, /OPENAI_BASE_URL/],
  ];
  for (const [at, [env, message, hint]] of mistakes.entries()) {
    const client = await p.open({ env });
    const error = await failure(at === 0 ? client.run({ prompt: "Write it" }) : client.retry());
    expect(error).toEqual({
      code: "provider_failed",
      message: expect.stringMatching(message),
      hint: expect.stringMatching(hint),
    });
  }
  p.model.script(write("a.txt", "kept"), { status: 402 }, "Done.");
  expect((await failure(p.workspace.retry())).code).toBe("provider_failed");
  expect(p.read("a.txt")).toBe("kept");
  expect(await p.ok.retry()).toMatchObject({ status: "completed", text: "Done." });
  expect(p.last().messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool"]);

  expect(await p.ok.models()).toEqual([{ id: "scripted" }, { id: "other" }]);
  p.model.script("OK");
  expect(await p.ok.checkModel({ model: "other" })).toMatchObject({ model: "other" });
  const endpoint = { baseUrl: p.model.url, key: "sk-wrong-0123456789", model: "other" };
  expect((await failure(p.workspace.checkModel({ endpoint }))).message).toMatch(/refused.*\[key hidden\]/);
});

test("a stream that ends, resets or stalls inside a call's arguments writes nothing", async () => {
  const p = await withModel();
  const client = await p.open({
    access: { endpoints: [{ baseUrl: p.model.url, key: p.model.key, model: "scripted", stallSeconds: 2 }] },
  });
  const deltas = [
    { content: "I will" },
    piece({ index: 0, id: "a" }, "write_file", '{"path":"a.txt","content":"ha'),
  ];
  p.model.script({ deltas, break: "close" }, { deltas, break: "reset" }, { deltas, hold: never });
  expect(await failure(client.run({ prompt: "Write" }))).toMatchObject({
    code: "provider_failed",
    message: expect.stringMatching(/sent nothing/),
  });

  p.model.script({ deltas, finish: "length" }, "Sorry.");
  expect((await p.ok.run({ prompt: "Again" })).text).toBe("Sorry.");
  expect(p.last().results).toEqual([expect.stringMatching(/not a complete JSON object/)]);
  expect(p.files()).toEqual({});
});

test("calls with no id, no index, or one index and several ids each run once, also under finish reason stop", async () => {
  const p = await withModel();
  const append = (fields: object, word: string) => [
    piece(fields, "run_command", '{"command":"echo '),
    piece({ index: fields.index }, undefined, `${word} >> log"}`),
  ];
  const dialects = [
    [{ index: 0 }, { index: 1 }],
    [{ id: "x" }, { id: "y" }],
    [
      { index: 0, id: "x" },
      { index: 0, id: "y" },
    ],
    [{}, {}],
  ];
  for (const [at, [first, second]] of dialects.entries()) {
    p.model.script({ deltas: [...append(first, `${at}a`), ...append(second, `${at}b`)], finish: "stop" });
  }
  p.model.script({ calls: [call("no such tool", {}), call("read_file", { file: 1 })] }, "Done.");
  await p.ok.run({ prompt: "Go", approve: true });
  expect(p.read("log").split("\n")).toEqual(["0a", "0b", "1a", "1b", "2a", "2b", "3a", "3b", ""]);
  expect(p.last().results).toEqual([
    expect.stringMatching(/no tool named/),
    expect.stringMatching(/Invalid arguments[^]*path/),
  ]);
});

test("reasoning goes back to the model that gave it and to no other, after a restart and a fork", async () => {
  const p = await withModel();
  const extra_content = { google: { thought_signature: "signed" } };
  p.model.script({
    deltas: [{ reasoning_content: "Hmm." }, piece({ index: 0, id: "a", extra_content }, "list_files", "{}")],
  });
  p.model.otherwise("Done.");
  const { capture } = await p.ok.run({ prompt: "Think" });
  await p.stopHost();
  await p.ok.fork();
  await p.ok.run({ prompt: "Same" });
  expect(p.last().body.messages[2]).toMatchObject({
    reasoning_content: "Hmm.",
    tool_calls: [{ extra_content }],
  });
  await p.ok.fork({ from: capture, model: "other" });
  await p.ok.run({ prompt: "Other" });
  expect(p.last().raw).not.toMatch(/Hmm|signed/);
});

test("waits after a 429 are visible, bounded and cancellable", async () => {
  const p = await withModel();
  const pauses = pausesOf(p.workspace);
  p.model.script({ status: 429 }, { status: 429, headers: now }, "Done.");
  expect((await p.ok.run({ prompt: "One" })).text).toBe("Done.");
  expect(pauses).toMatchObject([{ type: "retry", attempt: 2, attempts: 5 }, { attempt: 3 }]);

  p.model.otherwise({ status: 429, headers: now });
  expect((await failure(p.workspace.run({ prompt: "Two" }))).code).toBe("provider_failed");
  expect(p.model.requests).toHaveLength(3 + 5);
  p.model.script({ status: 429, headers: { "retry-after": "3600" } });
  expect((await failure(p.workspace.retry())).hint).toMatch(/60 minutes/);

  p.model.script({ status: 429, headers: { "retry-after": new Date(Date.now() + 59_000).toUTCString() } });
  const stop = new AbortController();
  const waiting = p.ok.retry({}, { signal: stop.signal });
  await expect.poll(() => pauses.at(-1).until - Date.now()).toBeGreaterThan(20_000);
  stop.abort();
  expect((await waiting).status).toBe("cancelled");
});

test("a server that refuses an optional field, two user messages in a row or a call id is asked its own way from then on", async () => {
  const p = await withModel({ "AGENTS.md": "Rules." });
  p.model.otherwise(({ body, messages }) => {
    if (body.prompt_cache_key)
      return { status: 400, error: { message: "Unknown parameter: 'prompt_cache_key'." } };
    return messages[2]?.role === "user"
      ? { status: 500, error: { message: "Conversation roles must alternate" } }
      : "Done.";
  });
  await p.ok.run({ prompt: "One" });
  await p.ok.run({ prompt: "Two" });
  expect(p.model.requests).toHaveLength(4);
  expect(p.last().messages[1].content).toMatch(/Rules[^]*One$/);

  p.model.script(
    { calls: [call("list_files", {}, "functions.list_files:0")] },
    {
      status: 400,
      error: {
        message: "Provider returned error",
        metadata: { raw: "Tool call id was 0 but must be 9 long." },
      },
    },
  );
  await p.ok.run({ prompt: "Three" });
  expect(p.last().messages.at(-1).tool_call_id).toMatch(/^\w{9}$/);
});

test("a redirect is not followed, so the key stays with its endpoint", async () => {
  const p = await withModel();
  p.model.script({ status: 307, headers: { location: `${p.model.url}/chat/completions` } });
  expect((await failure(p.workspace.run({ prompt: "Go" }))).message).toMatch(/redirects to/);
  expect(p.model.requests).toHaveLength(1);
});

test("cache breakpoints mark the system prompt, the end of the last request and the end of this one", async () => {
  const p = await withModel();
  const endpoints = [{ baseUrl: p.model.url, key: p.model.key, model: "scripted", cacheBreakpoints: true }];
  const client = await p.open({ access: { endpoints } });
  p.model.otherwise("Done.");
  for (const prompt of ["one", "two", "three"]) await client.run({ prompt });
  const marked = p.last().body.messages.flatMap(({ content }, at) => (content[0].cache_control ? [at] : []));
  expect(marked).toEqual([0, 3, 5]);
});

test("with the Responses API no turn continues from a response that had seen a purged file", async () => {
  const p = await withModel(
    { "secret.env": "TOKEN=sk-0123456789abcdef\n" },
    { env: { FORKPOINT_API: "responses" } },
  );
  p.model.otherwise("Done.");
  const before = await p.ok.run({ prompt: "one" });
  await p.ok.run({ prompt: "look", files: ["secret.env"] });
  await p.ok.run({ prompt: "three" });
  expect(await p.ok.purge({ path: "secret.env", yes: true })).toMatchObject({ messages: 1 });

  await p.ok.run({ prompt: "four" });
  expect(p.last().body.previous_response_id).toBe("resp_1");
  expect(p.last().messages.filter(({ role }) => role === "assistant")).toHaveLength(3);
  expect(JSON.stringify(p.last().messages)).not.toContain("sk-0123456789abcdef");

  await p.ok.fork({ from: before.capture });
  await p.ok.run({ prompt: "forked" });
  expect(p.last().body).toMatchObject({ previous_response_id: "resp_1", input: [{ content: "forked" }] });
});

test("with the Responses API a fork continues from its fork point's response, or else sends the whole history", async () => {
  const p = await withModel({}, { env: { FORKPOINT_API: "responses" } });
  p.model.script(
    { ...write("a.txt", "x"), reasoning: "Hmm." },
    { text: "Written.", usage: { input: 9, cached: 4, output: 2 } },
  );
  p.model.otherwise("Done.");
  const first = await p.ok.run({ prompt: "one" });
  expect(first).toMatchObject({ text: "Written.", usage: { cached: 4 } });
  await p.ok.run({ prompt: "two" });
  await p.stopHost();

  await p.ok.fork({ from: first.capture });
  await p.ok.run({ prompt: "forked" });
  const { instructions, tools } = p.model.requests[0].body;
  expect(p.last().body).toMatchObject({
    previous_response_id: "resp_2",
    input: [{ content: "forked" }],
    instructions,
    tools,
  });

  p.model.forget();
  await p.ok.run({ prompt: "later" });
  expect(p.last().body.previous_response_id).toBeUndefined();
  expect(p.last().messages.map(({ content }) => content)).toEqual([
    "one",
    "",
    "Created a.txt.",
    "Written.",
    "forked",
    "Done.",
    "later",
  ]);
  expect(p.last().raw).toContain("sealed:Hmm.");

  p.model.forget();
  p.model.script({ status: 400, error: { code: "invalid_encrypted_content", message: "Not verified." } });
  expect((await p.ok.run({ prompt: "unsealed" })).text).toBe("Done.");
  expect(p.last().raw).not.toContain("sealed:");
});

test("the editor's models are asked through the client that began the run", async () => {
  const p = await withModel();
  const requests = [];
  const window = await p.open({
    access: { endpoints: [{ api: "editor", model: "builtin" }] },
    respond: {
      editorModels: () => [{ id: "builtin" }],
      async editorAnswer(request) {
        if (requests.push(request) === 1)
          return {
            text: "",
            calls: [{ id: "1", name: "write_file", arguments: '{"path":"a","content":"x"}' }],
          };
        await window.editorText({ request: request.id, delta: "Done." });
        return { text: "Done.", calls: [] };
      },
    },
  });
  const streamed = [];
  window.on("turn", (event) => event.type === "text" && streamed.push(event.delta));
  expect((await window.run({ prompt: "Go" })).value).toMatchObject({ text: "Done.", usage: { input: null } });
  expect([p.read("a"), streamed, (await window.models()).value]).toEqual([
    "x",
    ["Done."],
    [{ id: "builtin" }],
  ]);
  expect(requests[1].messages.map(({ role }) => role)).toEqual(["user", "user", "assistant", "tool"]);
  expect((await failure(p.workspace.run({ prompt: "Go" }))).code).toBe("config_pinned");
});

test("a server's own way to end a stream, to keep it alive or to fail is understood", async () => {
  const events = (...each: unknown[]) =>
    each.map((data) => `data: ${typeof data === "string" ? data : JSON.stringify(data)}\n\n`).join("");
  const saying = (content: string, finish_reason?: string) => ({
    choices: [{ delta: { content }, finish_reason }],
  });
  const replies: { status?: number; type?: string; body: unknown; open?: boolean }[] = [];
  let body;
  const answer = async (request, response) => {
    if (request.method === "GET") return void response.writeHead(404).end();
    body = await json(request);
    const { status = 200, type = "text/event-stream", body: reply, open } = replies.shift();
    const isText = typeof reply === "string";
    response.writeHead(status, { "content-type": isText ? type : "application/json" });
    response[open ? "write" : "end"](isText ? reply : JSON.stringify(reply));
  };
  const server = createServer((request, response) => void answer(request, response));
  const p = await withModel({}, { env: { OPENAI_BASE_URL: `http://${await listen(server)}` } });

  const halfACall = { choices: [{ delta: piece({ index: 0 }, "write_file", '{"path":') }] };
  for (const attempts of [
    [{ body: { choices: [{ message: { content: "Yes." }, finish_reason: "stop" }] } }],
    [{ body: events("", "ping", saying("Yes."), "[DONE]"), open: true }],
    [{ body: events(saying("Yes.", "stop")).trimEnd() }],
    [{ body: events(halfACall, "[DONE]") }, { body: events(saying("Yes.", "stop")) }],
  ]) {
    replies.push(...attempts);
    expect((await p.ok.run({ prompt: "Go" })).text).toBe("Yes.");
  }
  expect(body.messages.map(({ role }) => role)).not.toContain("tool");

  for (const [reply, cause] of [
    [{ body: events({ error: { code: 402, message: "No credit." } }) }, /402 No credit/],
    [{ type: "text/html", body: "<h1>Welcome</h1>" }, /does not answer like/],
    [{ body: { error: "Unexpected endpoint or method." } }, /Unexpected endpoint/],
    [{ status: 400, body: [{ error: { message: "In a list." } }] }, /400 In a list/],
    [{ status: 422, body: { detail: [{ msg: "Bad field." }] } }, /Bad field/],
    [{ status: 404, body: "Not here." }, /404 Not here/],
    [{ status: 403, body: { message: "Flagged." } }, /^http.*403 Flagged/],
  ]) {
    replies.push(reply);
    expect((await failure(p.workspace.run({ prompt: "Go" }))).message).toMatch(cause);
  }

  await p.ok.newThread();
  const client = await p.open({ env: { FORKPOINT_API: "responses" } });
  const output = [{ type: "message", content: [{ type: "output_text", text: "Yes." }] }];
  const error = { code: "insufficient_quota", message: "None left." };
  replies.push(
    { body: events({ type: "response.completed", response: { id: "forgotten", store: false, output } }) },
    { body: events({ type: "response.failed", response: { error } }) },
  );
  await client.run({ prompt: "One" });
  expect((await failure(client.run({ prompt: "Two" }))).message).toMatch(/None left/);
  expect([body.previous_response_id, body.input.length]).toEqual([undefined, 3]);
  expect(
    await failure((await p.open({ env: { FORKPOINT_API: "response" } })).run({ prompt: "Go" })),
  ).toMatchObject({
    code: "invalid_argument",
    message: expect.stringMatching(/FORKPOINT_API/),
  });
});
