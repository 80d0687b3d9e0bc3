import { once } from "node:events";
import { createServer } from "node:http";
import { PassThrough } from "node:stream";
import { text as readText } from "node:stream/consumers";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { eventOf, foldersOf } from "../../server/cli/hook/formats.ts";
import { attach } from "../../server/client/attach.ts";
import { toResult, unwrap } from "../../server/protocol/errors.ts";
import { frame, readFrames } from "../../server/protocol/framing.ts";
import { messagesRoute } from "../providers/makers/anthropic.ts";
import { limits } from "../../server/protocol/limits.ts";
import { operationNames } from "../../server/protocol/table.ts";
import { formats } from "../agents/events.ts";
import { chatEvents, responsesEvents } from "../support/model-events.ts";
import { chatFault } from "../support/model-history.ts";
import { call, command } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure, project } from "../support/project.ts";
import { serve } from "../support/rpc.ts";

const seed = Number(process.env.SEED ?? 1);
const rounds = Number(process.env.RUNS ?? 1);

const wrong = fc.oneof(
  fc.constantFrom(
    undefined,
    null,
    true,
    0,
    -1,
    1.5,
    1e308,
    "",
    "\0",
    "\ud800",
    "x".repeat(20_000),
    [],
    [null],
    [[]],
    {},
    { toString: 1 },
  ),
  fc.jsonValue({ maxDepth: 2 }),
);

/** `value` with one part, at any depth, replaced by something of another type or size. */
function damaged(value): fc.Arbitrary<unknown> {
  const keys = typeof value === "object" && value !== null ? Object.keys(value) : [];
  const inner = keys.map((key) => ({
    weight: JSON.stringify(value[key] ?? 0).length,
    arbitrary: damaged(value[key]).map((part) => Object.assign(structuredClone(value), { [key]: part })),
  }));
  return fc.oneof({ weight: 8, arbitrary: wrong }, ...inner);
}

test("no message from a client ends the host", async () => {
  const p = await project({ "a.txt": "one" });
  const { host } = await p.ok.status();
  const textDocument = { uri: `file://${p.path("a.txt")}`, languageId: "text", version: 1, text: "one" };
  const harmless = operationNames.filter((name) => !/connect/i.test(name));
  const templates = [
    { method: "$/cancelRequest", params: { id: 1 } },
    { method: "$/setTrace", params: { value: "off" } },
    { method: "$/progress", params: { token: 1, value: {} } },
    {
      id: 1,
      method: "initialize",
      params: { workspaceFolders: [{ uri: "file:///" }], initializationOptions: { serves: [] } },
    },
    { id: 1, method: "forkpoint/host/configure", params: { access: { env: {} } } },
    { method: "textDocument/didOpen", params: { textDocument } },
    { method: "textDocument/didChange", params: { textDocument, contentChanges: [{ text: "two" }] } },
    { id: 1, method: "textDocument/codeLens", params: { textDocument } },
    { id: 1, result: {} },
    { id: 1, error: { code: 1, message: "No." } },
  ];
  const requests = fc.record({
    id: fc.nat(),
    method: fc.constantFrom(...harmless.map((name) => `forkpoint/${name}`)),
    params: fc.oneof(
      wrong,
      fc.dictionary(fc.constantFrom("path", "target", "thread", "name", "limit"), wrong, { maxKeys: 2 }),
    ),
  });
  const messages = fc.sample(fc.oneof(requests, ...templates.map(damaged)), { seed, numRuns: 3000 * rounds });

  const socket = await attach(p.root, p.env);
  onTestFinished(() => void socket.destroy());
  const answered = new Promise((resolve, reject) => {
    readFrames(socket, {
      onMessage: (message) => message.id === "last" && resolve(message),
      onFault: reject,
    });
    socket.once("close", reject);
  });
  for (const message of messages) socket.write(frame({ jsonrpc: "2.0", ...message }));
  socket.write(frame({ jsonrpc: "2.0", id: "last", method: "forkpoint/threads" }));
  expect(await answered).toMatchObject({ result: { ok: true } });
  expect((await p.ok.status()).host.pid).toBe(host.pid);
});

test("the frame reader takes any bytes, and reads on after a body that is wrong or too long", () => {
  const read = (bytes: Buffer, size: number) => {
    const [stream, seen] = [new PassThrough(), []];
    const note = (what) => void seen.push(what);
    readFrames(stream, { onMessage: note, onFault: note, onOversize: note });
    for (let at = 0; at < bytes.length; at += size) stream.emit("data", bytes.subarray(at, at + size));
    return seen;
  };
  const next = Buffer.from(frame({ id: "next" }));
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 2000 }), fc.integer({ min: 1, max: 500 }), (junk, size) => {
      const header = Buffer.from(`Content-Length: ${junk.length}\r\n\r\n`);
      expect(read(Buffer.concat([header, junk, next]), size)).toEqual([expect.anything(), { id: "next" }]);
      expect(read(Buffer.concat([junk, next]), size).length).toBeLessThanOrEqual(1);
    }),
    { seed, numRuns: 200 * rounds },
  );
  const params = { id: "inner", prompt: "x".repeat(limits.messageBytes), last: { id: 3 } };
  for (const request of [
    { id: 7, method: "forkpoint/run", params },
    { method: "forkpoint/run", params, id: 7 },
  ]) {
    expect(read(Buffer.concat([Buffer.from(frame(request)), next]), 65_537)).toMatchObject([
      { id: 7, result: { error: { code: "limit_exceeded" } } },
      { id: "next" },
    ]);
  }
});

test("a message over the limit is refused with its cause, and the connection goes on", async () => {
  const p = await project({ "a.txt": "one" });
  const prompt = "x".repeat(limits.messageBytes);
  const refusal = { code: "limit_exceeded", message: expect.stringContaining("16,777,216") };
  expect(await failure(p.workspace.run({ prompt }))).toMatchObject(refusal);
  await p.ok.capture();
  const { connection } = await serve(p);
  expect(await connection.sendRequest("forkpoint/run", { prompt })).toMatchObject({ error: refusal });
  expect(await connection.sendRequest("forkpoint/threads")).toMatchObject({ ok: true });
});

test("a client's wrong answers cost no more than the call that asked", async () => {
  const answers = fc.sample(wrong, { seed, numRuns: 100 });
  const answer = () => answers.pop();
  const p = await withModel(
    { "a.txt": "one" },
    { respond: { approve: answer, unsavedFiles: answer, saveFiles: answer, diagnostics: answer } },
  );
  for (let round = 0; round < 10; round++) {
    const [ran] = await p.results([command("touch ran"), call("get_diagnostics", {})]);
    expect([ran, p.exists("ran")]).toEqual([expect.stringContaining("Refused"), false]);
  }
});

test("no hook event throws more than a failure with its cause, or breaks a thread", async () => {
  const p = await project({ "a.txt": "one" });
  await p.ok.capture();
  const samples = Object.entries(formats).flatMap(([agent, format]) => {
    const { prompt, tool, end } = format({
      cwd: p.root,
      conversation: agent,
      turn: "t",
      transcript: () => "",
    });
    const events = fc.oneof(...[prompt("Go."), tool(p.path("a.txt")), ...end("Done.")].map(damaged));
    return fc.sample(events, { seed, numRuns: 80 * rounds }).map((payload) => [agent, { ...payload }]);
  });
  for (const [agent, payload] of samples) {
    expect(foldersOf(payload)).not.toEqual([]);
    const result = await toResult(async () => {
      const event = eventOf(agent, payload);
      return event && unwrap(await p.workspace.agentEvent(event));
    });
    if (!result.ok)
      expect([result.error, payload]).toMatchObject([
        { code: expect.stringMatching(/^(invalid_argument|limit_exceeded)$/) },
        {},
      ]);
  }
  for (const { thread } of (await p.ok.status()).running) await p.ok.cancel({ thread });
  for (const { id } of await p.ok.threads({ all: true })) await p.ok.conversation({ target: id });
  await p.ok.verify();
});

/** A provider that sends each of `streams` once, and after that a plain answer. */
async function providerOf(api: "chat" | "responses" | "anthropic") {
  const events = (reply) =>
    ({
      chat: () => Object.values(chatEvents(reply, { stream_options: { include_usage: true } })).flat(),
      responses: () => Object.values(responsesEvents(reply, "r")).flat(),
      anthropic: () =>
        messagesRoute().events({ calls: [], ...reply }, { thinking: {}, system: [], messages: [] }),
    })[api]();
  const [streams, faults] = [[], []];
  const server = createServer((request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    void readText(request).then((raw) => {
      const { messages, tools } = JSON.parse(raw);
      faults.push(api === "chat" && chatFault(messages, tools));
      response
        .writeHead(200, { "content-type": "text/event-stream" })
        .end((streams.shift() ?? events({ text: "Fine." })).join(""));
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const env = {
    OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
    FORKPOINT_MODEL: "any",
    FORKPOINT_API: api,
  };
  return { events, streams, faults, p: await project({ "a.txt": "one" }, { env }) };
}

test.for(["chat", "responses", "anthropic"] as const)(
  "no %s stream breaks a thread",
  { timeout: 120_000 * rounds },
  async (api) => {
    const { events, streams, faults, p } = await providerOf(api);
    const usage = { input: 5, cached: 1, output: 2 };
    const whole = events({
      text: "Reading.",
      reasoning: "Why not.",
      calls: [call("list_files", {}, "c1")],
      usage,
    })
      .flatMap((event) => /^data: (\{.*)$/m.exec(event)?.slice(1) ?? [])
      .map((json) => JSON.parse(json));
    for (const sample of fc.sample(damaged(whole), { seed, numRuns: 60 * rounds })) {
      await p.ok.newThread();
      streams.splice(
        0,
        1,
        [sample].flat().map((event) => `data: ${JSON.stringify(event)}\n\n`),
      );
      const result = await p.workspace.run({ prompt: "Go." });
      if (!result.ok)
        expect([result.error, sample]).toMatchObject([{ code: "provider_failed" }, expect.anything()]);
      expect((await p.ok.run({ prompt: "Again." })).text).toBe("Fine.");
      const [turn] = (await p.ok.conversation()).turns;
      expect(Object.values(turn.usage).filter((count) => count !== null && !Number.isInteger(count))).toEqual(
        [],
      );
      expect(turn.items.filter(({ kind, text }) => kind === "answer" && typeof text !== "string")).toEqual(
        [],
      );
    }
    expect(faults.filter(Boolean)).toEqual([]);
  },
);

test.for(["chat", "responses", "anthropic"] as const)(
  "a %s answer over the limit is refused, and the thread goes on",
  async (api) => {
    const { events, streams, p } = await providerOf(api);
    const content = "x".repeat(limits.answer + 1);
    const tooLong = [
      events({ text: content }),
      events({ calls: [call("write_file", { path: "b.txt", content }, "c1")] }),
      events({ calls: Array.from({ length: limits.calls + 1 }, (_, n) => call("list_files", {}, `c${n}`)) }),
      [`data: {"choices": "${"x".repeat(limits.messageBytes)}`],
    ];
    for (const stream of tooLong) {
      streams.push(stream);
      expect((await failure(p.workspace.run({ prompt: "Go." }))).message).toContain("over the limit");
    }
    expect((await p.ok.run({ prompt: "Again." })).text).toBe("Fine.");
  },
);
