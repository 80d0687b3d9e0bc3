import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { type CallOptions, openWorkspace, type Workspace } from "../client/library.ts";
import type { Result } from "../protocol/errors.ts";
import { limits } from "../protocol/limits.ts";
import type { Operation } from "../protocol/operation.ts";
import { type OperationName, operationNames, operations } from "../protocol/table.ts";
import { version } from "../protocol/version.ts";
import { answerFor, pageParam } from "./mcp-answers.ts";

const instructions =
  "Forkpoint keeps save states of this folder. Capture before a risky change, fork to try another way, and " +
  "search the history for what was tried before, dropped threads included. Read a file's notes before you change it.";

/** Serves the table's MCP operations as tools on standard input and output, until the client leaves. */
export async function serveMcp(folder: string, { readOnly }: { readOnly?: true }): Promise<void> {
  // The SDK's higher-level server checks parameters by itself, and would answer in other words than the other doors.
  const server = new Server({ name: "forkpoint", version }, { capabilities: { tools: {} }, instructions });
  const offered = operationNames.filter(
    (name) => rowOf(name).mcp && (!readOnly || rowOf(name).effect === "reads"),
  );
  let workspace: Promise<Workspace> | undefined;

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: offered.map(toolOf) }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    const name = offered.find((known) => known === params.name);
    if (!name) throw new McpError(ErrorCode.InvalidParams, `There is no tool named "${params.name}".`);
    // The client's name is known only once it has initialized.
    const agent = server.getClientVersion()?.name.slice(0, limits.name) || "MCP client";
    workspace ??= openWorkspace(folder, { agent });
    return workspace.then((opened) => callTool(opened, name, params.arguments, signal));
  });
  await server.connect(new StdioServerTransport());
}

function rowOf(name: OperationName): Operation {
  return operations[name];
}

function toolOf(name: OperationName): Tool {
  const { summary, params, effect } = rowOf(name);
  return {
    name,
    description: summary,
    inputSchema: z.toJSONSchema(effect === "reads" ? params.extend({ page: pageParam }) : params, {
      io: "input",
      target: "draft-7",
      unrepresentable: "any",
    }) as Tool["inputSchema"],
    annotations: {
      readOnlyHint: effect === "reads",
      destructiveHint: effect === "rewrites",
      openWorldHint: false,
    },
  };
}

async function callTool(
  workspace: Workspace,
  name: OperationName,
  { page, ...params }: Record<string, unknown> = {},
  signal: AbortSignal,
): Promise<CallToolResult> {
  const call = workspace[name] as (params: unknown, options: CallOptions) => Promise<Result<unknown>>;
  const whole = await call(params, { signal });
  const result =
    whole.ok && rowOf(name).effect === "reads" ? await answerFor(name, whole.value, page) : whole;
  return {
    content: [{ type: "text", text: JSON.stringify(result) }],
    structuredContent: result,
    isError: !result.ok,
  };
}
