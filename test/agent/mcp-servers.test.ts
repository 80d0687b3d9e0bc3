import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, test } from "vitest";
import { call } from "../support/model.ts";
import { withModel } from "../support/model-project.ts";
import { awkwardServer, listen, warningsOf } from "./support.ts";

test("a dead server and too many tools each cost a warning, and the prompt is answered", async () => {
  const mcpServers = {
    awkward: awkwardServer("130"),
    gone: { command: process.execPath, args: ["-e", "console.error('No token.')"] },
  };
  const p = await withModel({}, { access: { mcpServers } });
  p.model.otherwise("Done.");
  for (const prompt of ["One", "Two"]) expect((await p.ok.run({ prompt })).text).toBe("Done.");
  expect(await warningsOf(p)).toEqual([
    expect.stringMatching(/"gone" did not start[^]*No token/),
    expect.stringMatching(/at most 128 tools.*last 17/),
  ]);
  const { tools } = p.last().body;
  expect(tools).toHaveLength(128);
  expect(tools.find((tool) => tool.function.name === "mcp__awkward__find").function.parameters).toEqual({
    type: "object",
    properties: {
      kind: { anyOf: [{ enum: ["id"] }, { enum: ["tags"] }] },
      id: { type: "integer", minimum: 1 },
      tags: { type: "array", items: {} },
    },
    required: ["kind"],
  });
});

test("a session that the server has forgotten is opened again, and the call is made once", async () => {
  const sessions = new Map();
  let calls = 0;
  const serve = async (request, response) => {
    const id = request.headers["mcp-session-id"];
    if (request.method !== "POST") return response.writeHead(405).end();
    if (id)
      return sessions.has(id)
        ? sessions.get(id).handleRequest(request, response)
        : response.writeHead(404).end();
    const server = new McpServer({ name: "remote", version: "1" });
    server.registerTool("count", {}, () => ({ content: [{ type: "text", text: String(++calls) }] }));
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (each) => void sessions.set(each, transport),
    });
    await server.connect(transport);
    return transport.handleRequest(request, response);
  };
  const url = `http://${await listen(createServer((request, response) => void serve(request, response)))}`;
  const p = await withModel({}, { access: { mcpServers: { remote: { url } } } });
  for (const expected of ["1", "2"]) {
    expect(await p.results([call("mcp__remote__count", {})], { approve: true })).toEqual([expected]);
    sessions.clear();
  }
});
