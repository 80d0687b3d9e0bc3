import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import * as z from "zod";
import { decodeText } from "../base/text.ts";
import { type McpServer, mcpServerSchema } from "../protocol/caller.ts";
import type { ToolSchema } from "../protocol/conversation.ts";
import { Failure, messageOf } from "../protocol/errors.ts";
import type { McpConnection, McpLaunch } from "./mcp-connection.ts";
import type { McpCall } from "./tool-environment.ts";

/** The MCP servers that one caller brought. */
export interface McpTools {
  /** Starts every server, and lists the tools of those that start in a fixed order. */
  schemas(signal: AbortSignal): Promise<{ tools: ToolSchema[]; warnings: string[] }>;
  /** Starts nothing until the call is made. */
  find(name: string): McpCall | undefined;
}

/** The start of a turn asks several times, and a server that hangs is to be waited for once. */
const FAILURE_KEPT_MS = 3000;

/** Keeps each server running from its first use until the host ends, since many hold state between calls. */
export class McpServers {
  readonly #open = new Map<string, Promise<McpConnection>>();

  toolsOf(servers: Record<string, McpServer>, launch: McpLaunch): McpTools {
    const named = Object.entries(servers).toSorted(([a], [b]) => (a < b ? -1 : 1));
    return {
      schemas: async (signal) => {
        const lists = named.map(async ([name, server]) => {
          try {
            const { tools } = await this.#connect(name, server, launch);
            return tools.map((tool) => ({ ...tool, name: toolName(name, tool.name) }));
          } catch (error) {
            return `${messageOf(error).replace(/\.?$/, ".")} This thread goes on without its tools. Correct its entry, and a new thread will have them.`;
          }
        });
        const listed = (await untilAborted(Promise.all(lists), signal)).flat();
        return {
          tools: listed.filter((each) => typeof each !== "string"),
          warnings: listed.filter((each) => typeof each === "string"),
        };
      },
      find: (wanted) => {
        const [name, server] = named.findLast(([each]) => wanted.startsWith(prefixOf(each))) ?? [];
        if (name === undefined || !server) return undefined;
        return async (args, signal) => {
          for (let attempt = 1; attempt <= 2; attempt++) {
            const connection = await untilAborted(this.#connect(name, server, launch), signal);
            const tool = connection.tools.find((each) => toolName(name, each.name) === wanted);
            if (!tool) return { status: "failed", output: `The MCP server ${name} no longer has this tool.` };
            const result = await connection.call(tool.name, args, signal);
            if (result !== "expired") return result;
            await connection.close();
          }
          return { status: "failed", output: `The MCP server ${name} does not know even a new session.` };
        };
      },
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async (connection) => (await connection).close()));
  }

  #connect(name: string, server: McpServer, launch: McpLaunch): Promise<McpConnection> {
    const key = JSON.stringify(server);
    const known = this.#open.get(key);
    if (known) return known;
    const forget = (): void => {
      if (this.#open.get(key) === connection) this.#open.delete(key);
    };
    const connection: Promise<McpConnection> = import("./mcp-connection.ts")
      .then(({ connectMcp }) => connectMcp(server, launch, forget))
      .catch((error: unknown) => {
        setTimeout(forget, FAILURE_KEPT_MS).unref();
        throw new Failure("io_failed", `The MCP server "${name}" did not start: ${messageOf(error)}`);
      });
    this.#open.set(key, connection);
    return connection;
  }
}

function prefixOf(server: string): string {
  return `mcp__${fit(server, 24)}__`;
}

function toolName(server: string, tool: string): string {
  return prefixOf(server) + fit(tool, 64 - prefixOf(server).length);
}

/** Providers take only short, plain names. A hash keeps apart those that had to be changed. */
function fit(name: string, length: number): string {
  const plain = name.replace(/[^\w-]/g, "_");
  if (plain === name && name.length <= length) return name;
  return `${plain.slice(0, length - 7)}_${createHash("sha256").update(name).digest("hex").slice(0, 6)}`;
}

function untilAborted<Value>(work: Promise<Value>, signal: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    work.finally(() => signal.removeEventListener("abort", abort)).then(resolve, reject);
  });
}

const servers = z.record(z.string(), mcpServerSchema);
/** Most agents call the list `mcpServers`, and VS Code calls it `servers`. */
const fileSchema = z.object({ mcpServers: servers.optional(), servers: servers.optional() });

/** The servers in a JSON file, which may have comments and trailing commas. */
export async function readMcpFile(path: string): Promise<Record<string, McpServer>> {
  try {
    const text = decodeText(await readFile(path)) ?? "";
    const { parse } = await import("jsonc-parser");
    const errors: Parameters<typeof parse>[1] = [];
    const json: unknown = parse(text, errors, { allowTrailingComma: true });
    if (errors[0])
      throw new Error(`line ${text.slice(0, errors[0].offset).split("\n").length} is not valid JSON`);
    const parsed = fileSchema.safeParse(json);
    if (!parsed.success) throw new Error(`"${parsed.error.issues[0]?.path.join(".")}" is not as expected`);
    const found = parsed.data.mcpServers ?? parsed.data.servers;
    if (!found) throw new Error('it has no "mcpServers"');
    return found;
  } catch (error) {
    throw new Failure(
      "invalid_argument",
      `The MCP servers in ${path} cannot be read: ${messageOf(error)}.`,
      'Write it as {"mcpServers": {"NAME": {"command": "…", "args": []}}}, or unset FORKPOINT_MCP_CONFIG.',
    );
  }
}
