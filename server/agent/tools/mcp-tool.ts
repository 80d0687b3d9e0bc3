import type { ToolResult } from "../../protocol/conversation.ts";
import { messageOf } from "../../protocol/errors.ts";
import { limits } from "../../protocol/limits.ts";
import type { McpResult } from "../tool-environment.ts";
import { external, showImage, type ToolContext, ToolError } from "./tool.ts";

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
    async () => withImages(await live(args, signal), context),
  );
}

/** The call has taken place, so an image that cannot be shown does not fail it. */
function withImages({ images: given = [], ...result }: McpResult, context: ToolContext): ToolResult {
  const remarks = given.length > limits.images ? [`[Only the first ${limits.images} images are shown.]`] : [];
  const images = given.slice(0, limits.images).flatMap((bytes) => {
    try {
      return showImage(context, bytes);
    } catch (error) {
      remarks.push(`[${messageOf(error)}]`);
      return [];
    }
  });
  return { ...result, output: [result.output, ...remarks].join("\n"), ...(images.length > 0 && { images }) };
}
