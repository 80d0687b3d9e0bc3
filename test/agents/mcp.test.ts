import { once } from "node:events";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { bin, project } from "../support/project.ts";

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
    diff: { ...reads, inputSchema: { required: ["from", "to"] } },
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

  expect((await call("diff", { from: first })).code).toBe("invalid_argument");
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
