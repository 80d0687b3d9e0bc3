import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import type { McpServer } from "../protocol/caller.ts";
import type { ToolResult, ToolSchema } from "../protocol/conversation.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Fetch } from "./network.ts";

export interface McpConnection {
  /** Under the server's own names, sorted. */
  tools: ToolSchema[];
  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult>;
  close(): Promise<void>;
}

export interface McpLaunch {
  directory: string;
  /** The caller's environment, without its keys. */
  env: Record<string, string>;
  fetch: Fetch;
}

const CALL_TIMEOUT_MS = 600_000;

export async function connectMcp(
  server: McpServer,
  launch: McpLaunch,
  onClose: () => void,
): Promise<McpConnection> {
  const client = new Client({ name: "forkpoint", version: "1" });
  client.onclose = onClose;
  let complaint = "";
  try {
    await client.connect(
      transportFor(server, launch, (text) => (complaint = (complaint + text).slice(-500))),
    );
    return {
      tools: await listTools(client),
      call: (...args) => callTool(client, ...args),
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw new Error(`${messageOf(error)}\n${complaint}`.trim());
  }
}

/**
 * Of names that differ only in case, Node on Windows passes on the one in capitals. The SDK adds the host's own
 * `PATH`, which would so win over the `Path` of the caller or of the server's entry.
 */
export function serverEnvironment(
  caller: Record<string, string>,
  own: Record<string, string> = {},
  platform = process.platform,
): Record<string, string> {
  const variables = [...Object.entries(caller), ...Object.entries(own)];
  return Object.fromEntries(
    variables.map(([name, value]) => [platform === "win32" ? name.toUpperCase() : name, value]),
  );
}

function transportFor(
  server: McpServer,
  { directory, env, fetch }: McpLaunch,
  onStderr: (text: string) => void,
): StdioClientTransport | StreamableHTTPClientTransport {
  if ("url" in server) {
    return new StreamableHTTPClientTransport(new URL(server.url), {
      requestInit: { headers: server.headers },
      fetch,
    });
  }
  const transport = new StdioClientTransport({
    ...server,
    env: serverEnvironment(env, server.env),
    cwd: directory,
    stderr: "pipe",
  });
  transport.stderr?.on("data", (bytes: Buffer) => onStderr(bytes.toString()));
  return transport;
}

async function listTools(client: Client): Promise<ToolSchema[]> {
  const tools: ToolSchema[] = [];
  if (!client.getServerCapabilities()?.tools) return tools;
  let cursor: string | undefined;
  do {
    const page = await client.listTools({ cursor });
    for (const { name, description = "", inputSchema } of page.tools) {
      const { $schema: _, ...parameters } = inputSchema;
      tools.push({ name, description, parameters: { properties: {}, ...parameters } });
    }
    cursor = page.nextCursor;
  } while (cursor);
  return tools.sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function callTool(
  client: Client,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<ToolResult> {
  // The SDK never removes its listener, and would send a late cancel for a call that is long over.
  const request = new AbortController();
  const cancel = (): void => request.abort();
  signal.addEventListener("abort", cancel);
  try {
    const options = { signal: request.signal, timeout: CALL_TIMEOUT_MS };
    const result = (await client.callTool({ name, arguments: args }, undefined, options)) as CallToolResult;
    const output = result.content.map(toText).join("\n") || JSON.stringify(result.structuredContent ?? {});
    return { status: result.isError ? "failed" : "ok", output };
  } catch (error) {
    signal.throwIfAborted();
    return { status: "failed", output: messageOf(error) };
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

function toText(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "resource_link") return block.uri;
  return block.type === "resource" && "text" in block.resource
    ? block.resource.text
    : `[${block.type}, not shown]`;
}
