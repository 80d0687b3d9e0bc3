import { once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { bin, project } from "../support/project.ts";
import { playing } from "./events.ts";

test("an MCP client gets marked tools, and is the author of what it does", async () => {
  const p = await project({ "a.ts": "export function one() {}\n" });
  const first = (await p.ok.capture()).id;
  const client = new Client({ name: "their-agent", version: "1" });
  const args = [bin, "-C", p.root, "mcp"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: p.env }));
  onTestFinished(() => client.close());
  const call = async (name: string, params?: object) => {
    const { content, structuredContent, isError } = await client.callTool({ name, arguments: params });
    const result = JSON.parse(content[0].text);
    expect({ structuredContent, isError }).toEqual({ structuredContent: result, isError: !result.ok });
    return result.value ?? result.error;
  };

  const { tools } = await client.listTools();
  const reads = { annotations: { readOnlyHint: true, destructiveHint: false } };
  const adds = { annotations: { readOnlyHint: false, destructiveHint: false } };
  expect(Object.fromEntries(tools.map((tool) => [tool.name, tool]))).toMatchObject({
    threads: reads,
    notes: reads,
    searchHistory: reads,
    diff: reads,
    why: { ...reads, inputSchema: { required: ["path", "line"] } },
    capture: adds,
    addNote: adds,
    fork: { annotations: { readOnlyHint: false, destructiveHint: true } },
  });

  const author = { type: "agent", name: "their-agent" };
  p.write({ "b.txt": "b" });
  const { id } = await call("capture", { label: "Tried a cache" });
  expect((await p.ok.show({ target: id })).capture.author).toEqual(author);
  expect((await call("diff", { from: first, to: id })).files).toEqual([{ path: "b.txt", status: "added" }]);
  await call("addNote", { path: "a.ts", line: 1, text: "Keep it." });
  expect(await call("notes")).toMatchObject([{ symbol: "one", author }]);
  expect(JSON.stringify(await call("searchHistory", { query: "cache" }))).toContain("Tried a cache");
  await call("fork", { from: first, name: "theirs" });
  expect(await call("threads")).toContainEqual(
    expect.objectContaining({ name: "theirs", current: true, author }),
  );
  expect(p.exists("b.txt")).toBe(false);

  expect((await call("diff", { from: 1 })).code).toBe("invalid_argument");
  await expect(client.callTool({ name: "purge", arguments: {} })).rejects.toThrow("no tool named");
});

test("the server answers what it was asked and ends when its input does", async () => {
  const p = await project();
  const server = p.spawnCli("mcp");
  const request = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name: "status" } };
  let printed = "";
  server.stdout.on("data", (chunk) => (printed += chunk));
  server.stdin.end(`${JSON.stringify(request)}\n`);
  expect(await once(server, "close")).toEqual([0, null]);
  expect(JSON.parse(printed).result.structuredContent.value.thread).toBe("main");
});

test("a dropped thread's conversation and files can be read, in compact pages", async () => {
  const big = Array.from({ length: 3000 }, (_, at) => `line ${at} é`).join("\n");
  const p = await project({ "big.txt": big });
  await p.ok.capture();
  const claude = playing(p, "claude");
  for (let turn = 1; turn <= 13; turn++) await claude.turn(`Turn ${turn}`, { "a.txt": String(turn) });
  await p.ok.goto({ target: "main" });
  await p.ok.drop({ thread: "claude-1" });
  const client = new Client({ name: "their-agent", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [bin, "mcp"], cwd: p.root, env: p.env }),
  );
  onTestFinished(() => client.close());
  const call = async (name, params) => (await client.callTool({ name, arguments: params })).structuredContent;

  expect(JSON.stringify(await call("timeline", { thread: "claude-1" })).length).toBeLessThan(2000);
  expect((await call("conversation", { target: "claude-1", from: -1 })).value.turns).toMatchObject([
    { prompt: "Turn 13", answer: "Answer to Turn 13", changed: 1 },
  ]);
  const file = { target: "claude-1", path: "big.txt" };
  const { pages } = await call("file", file);
  const parts = await Promise.all(
    Array.from({ length: pages }, (_, at) => call("file", { ...file, page: at + 1 })),
  );
  expect([pages, parts.map(({ value }) => value.text).join("")]).toEqual([3, big]);
  expect((await call("file", { ...file, page: 4 })).error.message).toBe("This answer has 3 pages.");
});
