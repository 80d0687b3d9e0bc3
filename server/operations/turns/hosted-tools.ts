/** Forkpoint's MCP server, as a hosted agent is given it. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { join } from "node:path";
import type * as acp from "@agentclientprotocol/sdk/unstable";
import type { AgentProgram } from "../../protocol/find-agent.ts";
import type { Workspace } from "../../workspace/workspace.ts";

export interface OfferedTools {
  server: acp.McpServerStdio;
  close(): void;
}

/** Run inside the sandbox, it joins its standard streams to the port, after the password. */
const RELAY = `const s = require("net").connect(process.env.PORT, "127.0.0.1"); s.write(process.env.PASSWORD);
process.stdin.pipe(s).pipe(process.stdout); s.on("close", () => process.exit()).on("error", () => {});`;

/**
 * A sandbox cannot reach the host. So its agent is led, for the length of the turn, to a server outside that has
 * only the tools which read.
 */
export async function offerTools({ root, home }: Workspace, inFolder: boolean): Promise<OfferedTools> {
  const args = [join(import.meta.dirname, "forkpoint.cjs"), "-C", root, "mcp"];
  const env = { FORKPOINT_HOME: home, ELECTRON_RUN_AS_NODE: "1" };
  if (inFolder) return { server: serverOn(args, env), close: () => undefined };

  const password = randomBytes(16).toString("hex");
  const sockets = new Set<Socket>();
  const listener = createServer((socket) => {
    sockets.add(socket.on("error", () => undefined));
    socket.once("readable", () => {
      if (String(socket.read(password.length)) !== password) return void socket.destroy();
      const { stdin, stdout } = spawn(process.execPath, [...args, "--read-only"], {
        env: { ...process.env, ...env },
        stdio: ["pipe", "pipe", "ignore"],
        windowsHide: true,
      }).on("error", () => socket.destroy());
      socket.once("close", () => stdin.end()).pipe(stdin.on("error", () => undefined));
      stdout.pipe(socket);
    });
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address() as AddressInfo;
  return {
    server: serverOn(["-e", RELAY], { PORT: String(port), PASSWORD: password, ELECTRON_RUN_AS_NODE: "1" }),
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

/** Copilot refuses a server on standard streams in a session's request, and takes one on its command line. */
export function withTools(
  program: AgentProgram,
  server: acp.McpServerStdio,
): { program: AgentProgram; mcpServers: acp.McpServer[] } {
  if (program.name !== "copilot") return { program, mcpServers: [server] };
  // Other users can read a command line, so the values go through the environment.
  const env = Object.fromEntries(server.env.map(({ name }) => [name, `\${FORKPOINT_MCP_${name}}`]));
  const values = Object.fromEntries(server.env.map(({ name, value }) => [`FORKPOINT_MCP_${name}`, value]));
  const config = JSON.stringify({
    mcpServers: { [server.name]: { command: server.command, args: server.args, env, tools: ["*"] } },
  });
  const command: AgentProgram["command"] = [...program.command, "--additional-mcp-config", config];
  return { program: { ...program, command, env: { ...program.env, ...values } }, mcpServers: [] };
}

function serverOn(args: string[], env: Record<string, string>): acp.McpServerStdio {
  const variables = Object.entries(env).map(([name, value]) => ({ name, value }));
  return { name: "forkpoint", command: process.execPath, args, env: variables };
}
