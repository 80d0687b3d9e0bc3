import * as vscode from "vscode";
import { version } from "../server/protocol/version.ts";
import type { Services } from "./services.ts";

/** Offers each root's MCP server to the editor's agents. It runs on the editor's own Node. */
export function registerMcpServers({ context, folders }: Services): vscode.Disposable {
  const program = context.asAbsolutePath("dist/forkpoint.cjs");
  const { FORKPOINT_HOME } = process.env;
  const env = { ELECTRON_RUN_AS_NODE: "1", ...(FORKPOINT_HOME && { FORKPOINT_HOME }) };
  return vscode.lm.registerMcpServerDefinitionProvider("forkpoint", {
    onDidChangeMcpServerDefinitions: (listener) => folders.onDidChange((folder) => folder ?? listener()),
    provideMcpServerDefinitions: () =>
      folders.all.map(({ name, uri }) => {
        const label = folders.all.length > 1 ? `Forkpoint (${name})` : "Forkpoint";
        return new vscode.McpStdioServerDefinition(
          label,
          process.execPath,
          [program, "-C", uri.fsPath, "mcp"],
          env,
          version,
        );
      }),
  });
}
