import { readMcpFile } from "../../agent/mcp-file.ts";
import type { McpTools } from "../../agent/mcp-servers.ts";
import { fetchOf } from "../../agent/network.ts";
import { secretsOf } from "../../agent/secrets.ts";
import { commandEnvironment } from "../../sandbox/command.ts";
import type { Context } from "../../workspace/context.ts";

/** The tools of the caller's MCP servers, which run in the folder and are no more given the key than a command is. */
export async function mcpToolsOf({ workspace, client: { access } }: Context): Promise<McpTools> {
  const servers = { ...(access.mcpFile && (await readMcpFile(access.mcpFile))), ...access.mcpServers };
  const env = commandEnvironment(access.env, secretsOf(access)) as Record<string, string>;
  return workspace.mcpServers.toolsOf(servers, { directory: workspace.root, env, fetch: fetchOf(access) });
}
