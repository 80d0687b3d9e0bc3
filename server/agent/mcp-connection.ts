import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { McpServer } from "../protocol/caller.ts";
import type { ToolSchema } from "../protocol/conversation.ts";
import { messageOf } from "../protocol/errors.ts";
import type { Fetch } from "./network.ts";
import type { McpResult } from "./tool-environment.ts";

export interface McpConnection {
  /** Under the server's own names, sorted. */
  tools: ToolSchema[];
  /** `expired`: the server has forgotten this session, and did not make the call. */
  call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<McpResult | "expired">;
  close(): Promise<void>;
}

export interface McpLaunch {
  directory: string;
  /** The caller's environment, without its keys. */
  env: Record<string, string>;
  fetch: Fetch;
}

const CALL_TIMEOUT_MS = 600_000;

/** The SDK's own refuses all tools of a server if one's schema is a union, with no type at its top. */
const toolPageSchema = z.object({
  tools: z.array(
    z.object({
      name: z.string(),
      description: z.string().optional(),
      inputSchema: z.record(z.string(), z.unknown()),
    }),
  ),
  nextCursor: z.string().optional(),
});

export async function connectMcp(
  server: McpServer,
  launch: McpLaunch,
  onClose: () => void,
): Promise<McpConnection> {
  const client = new Client({ name: "forkpoint", version: "1" });
  let complaint = "";
  try {
    await client.connect(
      transportFor(server, launch, (text) => (complaint = (complaint + text).slice(-500))),
    );
    const tools = await listTools(client);
    client.onclose = onClose;
    return {
      tools,
      call: (...args) => callTool(client, ...args),
      close: () => client.close(),
    };
  } catch (error) {
    await client.close();
    throw new Error([messageOf(error), complaint.replace(/\s+/g, " ").trim()].filter(Boolean).join(": "));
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
    const page = await client.request({ method: "tools/list", params: { cursor } }, toolPageSchema);
    for (const { name, description = "", inputSchema } of page.tools)
      tools.push({ name, description, parameters: inputSchema });
    cursor = page.nextCursor;
  } while (cursor);
  return tools.sort((a, b) => (a.name < b.name ? -1 : 1));
}

async function callTool(
  client: Client,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<McpResult | "expired"> {
  // The SDK never removes its listener, and would send a late cancel for a call that is long over.
  const request = new AbortController();
  const cancel = (): void => request.abort();
  signal.addEventListener("abort", cancel);
  try {
    const options = { signal: request.signal, timeout: CALL_TIMEOUT_MS };
    const result = (await client.callTool({ name, arguments: args }, undefined, options)) as CallToolResult;
    const output = result.content.map(toText).join("\n") || JSON.stringify(result.structuredContent ?? {});
    const images = result.content.flatMap((block) =>
      block.type === "image" ? [Buffer.from(block.data, "base64")] : [],
    );
    return { status: result.isError ? "failed" : "ok", output, images };
  } catch (error) {
    signal.throwIfAborted();
    // The specification says 404, and many servers say 400.
    if (
      error instanceof StreamableHTTPError &&
      (error.code === 404 || (error.code === 400 && /session/i.test(error.message)))
    )
      return "expired";
    return { status: "failed", output: messageOf(error) };
  } finally {
    signal.removeEventListener("abort", cancel);
  }
}

function toText(block: ContentBlock): string {
  if (block.type === "text") return block.text;
  if (block.type === "image") return "[image]";
  if (block.type === "resource_link") return block.uri;
  return block.type === "resource" && "text" in block.resource
    ? block.resource.text
    : `[${block.type}, not shown]`;
}
