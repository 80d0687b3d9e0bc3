/** What Forkpoint makes of the refusals and limits that only some providers have. */
import { expect, test } from "vitest";
import { warningsOf } from "../agent/support.ts";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure } from "../support/project.ts";
import { anthropic } from "./makers/anthropic.ts";
import { gemini, llamaCpp, ollamaWith } from "./makers/chat.ts";
import { chatRoute, openAi, responsesRoute } from "./makers/openai.ts";
import { withStandIn } from "./stand-in.ts";

const gateway = (routes) => ({ ...llamaCpp, routes: () => routes });
const lines = (count: number) => Array.from({ length: count }, (_, at) => `line number ${at}\n`).join("");

test.each(["gpt-5.6", "gpt-5.5-pro"])(
  "any endpoint's refusal of Chat Completions for %s leads to Responses, without storage",
  async (model) => {
    const routes = { "POST /v1/chat/completions": chatRoute, "POST /v1/responses": responsesRoute() };
    const p = await withStandIn(gateway(routes), {}, { env: { FORKPOINT_MODEL: model } });
    p.script({ calls: [call("list_files", {})] });
    await p.ok.run({ prompt: "One" });
    expect(p.refused).toHaveLength(1);
    expect((await p.ok.checkModel()).provider).toMatchObject({ api: "responses", stateless: true });
    await p.stopHost();
    await p.ok.run({ prompt: "Two" });
    expect(p.last().body.input.filter(({ encrypted_content }) => encrypted_content)).toHaveLength(2);
  },
);

test.each(["", "/v1", "/v1/messages"])(
  "the Messages API is reached at any address that ends in '%s'",
  async (ending) => {
    const maker = { ...anthropic, title: "llama.cpp", admits: () => true };
    const p = await withStandIn(maker, {}, { env: { FORKPOINT_API: "anthropic" } });
    await p.ok.run({ prompt: "One" });
    const client = await p.open({ env: { OPENAI_BASE_URL: p.env.OPENAI_BASE_URL.replace(/\/v1$/, ending) } });
    expect((await client.run({ prompt: "Two" })).value.usage.cached).toBeGreaterThan(0);
  },
);

test("thinking that a purge has unbound is left out once and for all, and later thinking goes back", async () => {
  const p = await withStandIn(anthropic, { "secret.txt": "a secret of some length\n" });
  await p.ok.run({ prompt: "Look", files: ["secret.txt"] });
  await p.ok.purge({ path: "secret.txt", yes: true });
  await p.ok.run({ prompt: "Two" });
  await p.stopHost();
  await p.ok.run({ prompt: "Three" });
  expect(p.refused).toEqual([expect.stringContaining("bound to a different conversation")]);
  expect(p.last().raw.split('"signature"')).toHaveLength(2);
});

test("a Messages call that the output limit cut short is not run, and an older model gets a budget for its effort", async () => {
  const p = await withStandIn(
    anthropic,
    { "a.txt": "whole" },
    { env: { FORKPOINT_EFFORT: "high", FORKPOINT_MODEL: "claude-old" } },
  );
  p.script({ calls: [{ name: "write_file", json: '{"path":"a.txt","content":"ha' }], finish: "max_tokens" });
  await p.ok.run({ prompt: "Write" });
  expect([p.read("a.txt"), p.refused]).toEqual(["whole", []]);
  expect(p.last().body.thinking).toEqual({ type: "enabled", budget_tokens: 4096 });
});

test("an effort that the model does not take is dropped with one warning, and another is tried afresh", async () => {
  const p = await withStandIn(openAi, {}, { env: { FORKPOINT_EFFORT: "minimal" } });
  for (const prompt of ["One", "Two"]) await p.ok.run({ prompt });
  expect([p.refused.length, await warningsOf(p)]).toEqual([1, [expect.stringContaining('effort "minimal"')]]);
  expect(p.last().raw).not.toContain("does not take");
  await (await p.open({ env: { FORKPOINT_EFFORT: "low" } })).run({ prompt: "Three" });
  expect(p.last().body.reasoning).toEqual({ effort: "low", summary: "auto" });
  const mistyped = await p.open({ env: { FORKPOINT_EFFORT: "hard" } });
  expect((await failure(mistyped.run({ prompt: "Four" }))).message).toMatch(/FORKPOINT_EFFORT.*medium/);
});

test("Gemini is given its stand-in signature for a call that has none", async () => {
  const p = await withStandIn(gemini);
  p.script({ calls: [call("list_files", {})], unsigned: true });
  expect((await p.ok.run({ prompt: "Go" })).text).toBe("Done.");
  expect(p.last().raw).toContain("skip_thought_signature_validator");
});

test("a root certificate that the system does not have either is named as the cause", async () => {
  const p = await withStandIn(openAi, {}, { env: { SSL_CERT_FILE: "" } });
  expect(await failure(p.workspace.checkModel())).toMatchObject({
    message: expect.stringMatching(/self.signed certificate/),
    hint: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
  });
});

test("in Ollama's default window the task is never dropped, and the person is told how to raise it", async () => {
  const p = await withStandIn(
    ollamaWith(4096),
    { "big.txt": lines(1500) },
    { env: { FORKPOINT_CONTEXT_TOKENS: "128000" } },
  );
  p.script({ calls: [call("read_file", { path: "big.txt" })] });
  await p.ok.run({ prompt: "The task" });
  expect(p.requests.every(({ raw }) => raw.includes("The task"))).toBe(true);
  expect(await warningsOf(p)).toEqual([expect.stringMatching(/only 4,096 tokens.*OLLAMA_CONTEXT_LENGTH/)]);
  expect(await failure(p.workspace.run({ prompt: lines(1500) }))).toMatchObject({
    message: expect.stringMatching(/does not fit.*4,096/),
    hint: expect.stringContaining("OLLAMA_CONTEXT_LENGTH"),
  });
  expect([p.refused, (await p.ok.conversation()).turns.at(-1).items]).toEqual([[], []]);
});

/** https://code.visualstudio.com/api/references/vscode-api#LanguageModelChat */
test("the editor's models are kept under their listed maxInputTokens, tools included, and a fork shares their start", async () => {
  const p = await withModel({ "big.txt": lines(400) });
  const requests = [];
  let reads = 0;
  const window = await p.open({
    access: { endpoints: [{ api: "editor", model: "builtin" }] },
    respond: {
      editorModels: () => [{ id: "builtin", contextTokens: 8000, images: false }],
      editorAnswer({ messages, tools }) {
        const request = { messages, tools };
        if (requests.push(request) === 1) throw new Error("Sorry, you have been rate-limited.");
        if (request.tools.length === 0) return { text: "It read big.txt.", calls: [] };
        const read = { id: `r${++reads}`, name: "read_file", arguments: '{"path":"big.txt"}' };
        return reads <= 6 ? { text: "", calls: [read] } : { text: "Done.", calls: [] };
      },
    },
  });
  expect((await window.run({ prompt: "The task" })).value.text).toBe("Done.");
  expect(requests.some(({ tools }) => tools.length === 0)).toBe(true);
  for (const request of requests) {
    expect(JSON.stringify(request).length / 3).toBeLessThan(8000);
    expect(JSON.stringify(request)).toContain("The task");
  }
  const parent = requests.at(-1);
  await window.fork();
  await window.run({ prompt: "Another way" });
  expect({ ...requests.at(-1), messages: requests.at(-1).messages.slice(0, parent.messages.length) }).toEqual(
    parent,
  );
});

test("a gateway that passes on the advice to use Responses, and has no such route, is asked without the effort", async () => {
  const p = await withModel({}, { env: { FORKPOINT_EFFORT: "high" } });
  const refusal = {
    status: 400,
    error: { message: "Function tools with reasoning_effort are not supported. Use /v1/responses." },
  };
  p.model.otherwise(({ api, body }) =>
    api === "responses" ? { status: 404 } : body.reasoning_effort ? refusal : "Done.",
  );
  for (const prompt of ["One", "Two"]) expect((await p.ok.run({ prompt })).text).toBe("Done.");
  expect(p.model.requests.map(({ api }) => api)).toEqual(["chat", "responses", "chat", "chat"]);
});

test("signed reasoning that a gateway refuses is left out, and a concession that did not help is not kept", async () => {
  const p = await withModel({}, { env: { FORKPOINT_EFFORT: "high" } });
  p.model.script({
    deltas: [
      { content: "Yes.", reasoning_details: [{ type: "reasoning.text", text: "", signature: "sealed" }] },
    ],
  });
  p.model.otherwise(({ raw }) =>
    raw.includes("sealed")
      ? { status: 400, error: { message: "each thinking block must contain thinking" } }
      : "Done.",
  );
  for (const prompt of ["One", "Two", "Three"]) await p.ok.run({ prompt });
  expect([p.model.requests.length, p.last().body.reasoning_effort, await warningsOf(p)]).toEqual([
    5,
    "high",
    [],
  ]);
});
