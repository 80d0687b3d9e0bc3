import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { project, runCli } from "../support/project.ts";
import { serve } from "../support/rpc.ts";

const framed = (...messages) =>
  messages
    .map((message) => JSON.stringify({ jsonrpc: "2.0", ...message }))
    .map((body) => `Content-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`)
    .join("");

const responsesIn = (output) =>
  output
    .split(/Content-Length: \d+\r\n\r\n/)
    .slice(1)
    .map((body) => JSON.parse(body));

test("each operation is a request, and its result is a value", async () => {
  const p = await project({ "a.txt": "one" });
  const { connection, initialized } = await serve(p);
  expect(initialized).toMatchObject({ serverInfo: { name: "forkpoint" } });
  const captured = await connection.sendRequest("forkpoint/capture", { label: "é ✓" });
  expect(await connection.sendRequest("forkpoint/timeline")).toMatchObject({
    ok: true,
    value: [{ id: captured.value.id, label: "é ✓", forkPoint: true }],
  });
  expect(await connection.sendRequest("forkpoint/goto", { target: 7 })).toMatchObject({
    ok: false,
    error: { code: "invalid_argument" },
  });
  await expect(connection.sendRequest("forkpoint/nothing", {})).rejects.toMatchObject({ code: -32601 });
});

test("no client's exit or process id ends the host", async () => {
  const p = await project();
  const { connection, exited } = await serve(p, { processId: spawnSync("true").pid });
  const { host } = (await connection.sendRequest("forkpoint/status", {})).value;
  await connection.sendRequest("shutdown");
  await connection.sendNotification("exit");
  expect(await exited).toBe(0);
  expect((await p.ok.status()).host.pid).toBe(host.pid);
});

test("a listening client hears of changes made from the command line", async () => {
  const p = await project({ "a.txt": "one" });
  const { connection } = await serve(p, { initializationOptions: { listens: true } });
  const heard = new Promise((resolve) => connection.onNotification("forkpoint/changed", resolve));
  await p.cli("capture");
  expect(await heard).toEqual({});
});

test("requests that are piped in are answered before the relay ends", async () => {
  const p = await project({ "a.txt": "one" });
  const input = framed(
    { id: 1, method: "initialize", params: {} },
    { id: 2, method: "forkpoint/capture", params: {} },
  );
  const { code, stdout } = await runCli(["serve", "--stdio"], { cwd: p.root, env: p.env, input });
  expect(responsesIn(stdout)).toMatchObject([{ id: 1 }, { id: 2, result: { ok: true } }]);
  expect(code).toBe(0);
});

test("a workspace that cannot be opened answers each operation with the reason", async () => {
  const p = await project();
  const input = framed(
    { id: 1, method: "initialize", params: {} },
    { id: 2, method: "forkpoint/status", params: {} },
  );
  const { stdout } = await runCli(["-C", p.env.HOME, "serve", "--stdio"], { env: p.env, input });
  expect(responsesIn(stdout)[1].result.error).toMatchObject({
    message: expect.stringContaining("your home folder"),
  });
});

test("the relay ends with an error when its host dies", async () => {
  const p = await project();
  const { exited } = await serve(p);
  await p.killHost();
  expect(await exited).toBe(1);
});

test("a message that is not JSON gets a parse error, and the next one is answered", async () => {
  const p = await project();
  const input = `Content-Length: 4\r\n\r\n{no!${framed({ id: 1, method: "forkpoint/status" })}`;
  const { stdout } = await runCli(["serve", "--stdio"], { cwd: p.root, env: p.env, input });
  expect(responsesIn(stdout)).toMatchObject([{ error: { code: -32700 } }, { id: 1, result: { ok: true } }]);
});
