import { createServer } from "node:http";
import { join } from "node:path";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { unixTest } from "../support/platform.ts";
import { failure } from "../support/project.ts";
import { listen } from "./support.ts";

const run = (command: string, more = {}) => call("run_command", { command, ...more });

/** A project whose person gives these answers in turn. */
async function answering(...answers: string[]) {
  const asked = [];
  const approve = ({ subject }) => answers[asked.push(subject) - 1];
  return { ...(await withModel({}, { respond: { approve } })), asked };
}

async function serve(handler) {
  return `http://${await listen(createServer(handler))}`;
}

unixTest(
  "a command asks; always allow outlives the host, covers no other command, and can be removed",
  async () => {
    const p = await answering("deny", "always", "deny", "deny", "deny");
    expect((await p.results([run("touch no"), run("ls -a")]))[0]).toMatch(/denied/);
    await p.stopHost();
    await p.results([run("ls -a"), run("ls -l"), run("ls -a; touch no")]);
    expect(await p.ok.approvalRules()).toEqual([{ kind: "command", pattern: "ls -a" }]);
    await p.ok.removeApprovalRule({ kind: "command", pattern: "ls -a" });
    await p.results([run("ls -a")]);
    expect([p.asked, p.files()]).toEqual([["touch no", "ls -a", "ls -l", "ls -a; touch no", "ls -a"], {}]);
    expect((await failure(p.workspace.addApprovalRule({ kind: "command", pattern: "a && b *" }))).code).toBe(
      "invalid_argument",
    );
  },
);

unixTest("a noisy command is capped, and one that never ends is ended with all that it started", async () => {
  const p = await withModel();
  const calls = [run("seq 1000000; exit 3"), run("sleep 600 & echo $! > pid; wait", { timeout_seconds: 1 })];
  const [noisy, endless] = await p.results(calls, { approve: true });
  expect(noisy.length).toBeLessThan(31_000);
  expect(noisy).toMatch(/^1\n[^]*truncated[^]*1000000\n\[Exit code 3]$/);
  expect(endless).toMatch(/Timed out after 1 s/);
  const [state] = await p.results([run("ps -o stat= -p $(cat pid)")], { approve: true });
  expect(state).toMatch(/^(Z|\[Exit code 1])/);
});

unixTest(
  "a question outlives its window's reload, and edits made while it waits are the person's",
  async () => {
    const p = await withModel();
    const window = (approve) => p.open({ respond: { approve, unsavedFiles: () => [] } });
    const first = await window(() => new Promise(() => {}));
    p.model.script({ calls: [run("echo ran > out")] }, "Done.");
    void first.run({ prompt: "Run" });
    const turn = async () => (await p.ok.conversation()).turns[0];
    await expect.poll(async () => (await turn())?.live?.pause?.question?.subject).toBe("echo ran > out");
    p.write({ mine: "typed" });
    await first.close();
    await (await window(() => "allow")).adoptTurns();

    await expect.poll(async () => (await turn()).outcome?.status).toBe("completed");
    expect(p.read("out")).toBe("ran\n");
    expect(
      (await turn()).items.filter(({ kind }) => kind === "capture").map(({ author }) => author.type),
    ).toEqual(["person", "agent"]);
  },
);

test("a fetch asks for each origin, a redirect's too, and gives a page as text", async () => {
  const p = await answering("always", "deny");
  let visits = 0;
  const other = await serve((_request, response) => response.end(`visit ${++visits}`));
  const site = await serve(({ url }, response) => {
    if (url !== "/page")
      return response.writeHead(302, { location: url === "/away" ? other : "/page" }).end();
    return response
      .setHeader("content-type", "text/html")
      .end("<style>a{}</style><h1>Hi &amp; bye</h1><p title='a > b'>Text&#33; It&rsquo;s</p>");
  });
  const results = await p.results(
    [`${site}/near`, `${site}/away`, "data:text/plain,x"].map((url) => call("fetch_url", { url })),
  );
  expect(results).toEqual([
    "Hi & bye\n\nText! It’s",
    expect.stringMatching(/denied/),
    expect.stringMatching(/not an http/),
  ]);
  expect([p.asked, visits]).toEqual([[`${site}/near`, `${other}/`], 0]);
});

test("an MCP server's tools are pinned, ask first, keep their state, and are not given the key", async () => {
  const p = await withModel();
  const server = { command: process.execPath, args: [join(import.meta.dirname, "fixtures/mcp-server.mjs")] };
  p.write({
    "mcp.json": `\uFEFF// Mine\r\n{"servers": {"counter": ${JSON.stringify(server)},}}`,
    "bad.json": "{\n oops",
  });
  const broken = await p.open({ env: { FORKPOINT_MCP_CONFIG: p.path("bad.json") } });
  expect((await failure(broken.run({ prompt: "Add" }))).message).toMatch(/line 2 is not valid JSON/);

  const client = await p.open({ env: { FORKPOINT_MCP_CONFIG: p.path("mcp.json") } });
  p.model.otherwise(
    ({ body, results }) => results[0] ?? { calls: [call(body.tools.at(-1).function.name, { by: 2 })] },
  );
  const said = [];
  for (const approve of [false, true, true])
    said.push((await client.run({ prompt: "Add", approve })).value.text);
  said.push((await p.ok.run({ prompt: "Add", approve: true })).text);
  expect(said).toEqual([
    expect.stringMatching(/^Refused/),
    "total 2, key unset",
    "total 4, key unset",
    expect.stringMatching(/not configured/),
  ]);
});

test("an MCP server is reached over HTTP with its headers, and a stub fork replays it without a visit", async () => {
  let visits = 0;
  const url = await serve(async (request, response) => {
    visits++;
    if (request.method !== "POST") return response.writeHead(405).end();
    const server = new McpServer({ name: "remote", version: "1" });
    server.registerTool("whoami", {}, () => ({
      content: [{ type: "text", text: request.headers["x-user"] }],
    }));
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    return transport.handleRequest(request, response);
  });
  const p = await withModel({}, { access: { mcpServers: { remote: { url, headers: { "x-user": "me" } } } } });
  const start = await p.ok.capture();
  p.model.otherwise(({ results }) => results[0] ?? { calls: [call("mcp__remote__whoami", {})] });
  expect((await p.ok.run({ prompt: "Who", approve: true })).text).toBe("me");

  await p.stopHost();
  const before = visits;
  const { id } = await p.ok.fork({ from: start.id, mode: "stub", model: "other" });
  expect(await p.ok.run({ prompt: "Who", thread: id })).toMatchObject({
    text: "me",
    stubs: { used: [{}], left: [] },
  });
  expect(visits).toBe(before);
});

test("diagnostics come from the client that began the run", async () => {
  const p = await withModel();
  const problem = { path: "a.ts", line: 3, severity: "error", message: "No such name.", source: "ts" };
  const window = await p.open({ respond: { diagnostics: () => [problem] } });
  p.model.otherwise(({ results }) => results[0] ?? { calls: [call("get_diagnostics", {})] });
  expect((await window.run({ prompt: "Check" })).value.text).toBe("a.ts:3: error: No such name. (ts)");
  expect((await p.ok.run({ prompt: "Check" })).text).toMatch(/No editor/);
});
