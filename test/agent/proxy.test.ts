import { createServer } from "node:http";
import { connect } from "node:net";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { failure } from "../support/project.ts";
import { listen } from "./support.ts";

/** It leads every name to loopback, and notes what it was asked for. */
async function startProxy() {
  const asked: string[] = [];
  const proxy = createServer().on("connect", ({ url }, client) => {
    asked.push(url.split(":")[0]);
    const server = connect(Number(url.split(":")[1]), "127.0.0.1");
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    for (const end of [client, server]) end.on("error", () => undefined);
    client.pipe(server).pipe(client);
  });
  return { asked, address: await listen(proxy) };
}

test("the model and fetch_url are reached through the caller's proxy, and loopback never is", async () => {
  const { asked, address } = await startProxy();
  const p = await withModel({});
  p.model.otherwise("Done.");
  const named = (name: string) => p.model.url.replace("127.0.0.1", name);
  const run = async (env: object) => (await p.open({ env })).run({ prompt: "Go", approve: true });

  expect((await run({ HTTP_PROXY: address })).ok).toBe(true);
  expect(asked).toEqual([]);

  await p.ok.newThread();
  p.model.script({ calls: [call("fetch_url", { url: `${named("page.test")}/models` })] });
  expect((await run({ http_proxy: address, OPENAI_BASE_URL: named("model.test") })).ok).toBe(true);
  expect(new Set(asked)).toEqual(new Set(["model.test", "page.test"]));
});

test("a proxy that cannot be used is named without its password", async () => {
  const env = { HTTPS_PROXY: "socks5://me:s3cret@127.0.0.1:1", OPENAI_BASE_URL: "https://model.test/v1" };
  const p = await withModel({}, { env });
  const { message } = await failure(p.workspace.models());
  expect(message).toContain("the proxy is not an http or https address");
  expect(message).not.toContain("s3cret");
});
