import { McpServers, type McpTools } from "../../agent/mcp-servers.ts";
import { secretsOf } from "../../agent/secrets.ts";
import { commandEnvironment } from "../../sandbox/environment.ts";
import type { Context } from "../workspace/context.ts";

const runningServers = (): McpServers => new McpServers();

/** The tools of the caller's MCP servers, which run in the folder and are no more given the key than a command is. */
export function mcpToolsOf({ workspace, client: { access } }: Context): McpTools {
  const env = commandEnvironment(access.env, secretsOf(access)) as Record<string, string>;
  return workspace.state(runningServers).toolsOf(access.mcpServers, { directory: workspace.root, env });
}
