import type { ToolResult } from "../../protocol/conversation.ts";
import { external, type ToolContext, ToolError } from "./tool.ts";

/** Calls a pinned tool of one of the person's MCP servers. */
export function callMcpTool(args: Record<string, unknown>, context: ToolContext): Promise<ToolResult> {
  const { call, stubs, signal } = context;
  if (stubs) return stubs.answer(call);
  const live = context.mcp(call.name);
  if (!live)
    throw new ToolError("failed", `The MCP server that had ${call.name} is not configured any more.`);
  return external(
    context,
    {
      title: `Call the MCP tool ${call.name}?`,
      subject: JSON.stringify(args, null, 2),
      rules: [{ kind: "mcp", pattern: call.name }],
      allowedBy: (rules) => rules.some(({ kind, pattern }) => kind === "mcp" && pattern === call.name),
    },
    () => live(args, signal),
  );
}
