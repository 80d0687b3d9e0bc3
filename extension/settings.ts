import * as vscode from "vscode";
import type { AddedAgent, Effort, Endpoint, McpServer } from "../server/protocol/caller.ts";

/** The settings of `package.json`, which holds their defaults and scopes. */
export interface Settings {
  agent: string;
  agents: Record<string, AddedAgent>;
  api: NonNullable<Endpoint["api"]> | "auto";
  effort: Effort | "default";
  baseUrl: string;
  model: string;
  cacheBreakpoints: "auto" | "on" | "off";
  contextTokens: number;
  instructions: string;
  mcpServers: Record<string, McpServer>;
  confirmDeletions: number;
  restoreEditors: boolean;
  autoCapture: boolean;
  idleDays: number;
  codeLens: boolean;
  reviewMarks: boolean;
  check: string;
  lend: string[];
}

export function setting<Name extends keyof Settings>(name: Name): Settings[Name] {
  return vscode.workspace.getConfiguration("forkpoint").get(name) as Settings[Name];
}

export async function changeSettings(changes: Partial<Settings>): Promise<void> {
  const configuration = vscode.workspace.getConfiguration("forkpoint");
  for (const [name, value] of Object.entries(changes)) {
    await configuration.update(name, value, vscode.ConfigurationTarget.Global);
  }
}

type SettingId = `forkpoint.${keyof Settings}` | "http.proxy";

export function onDidChangeSettings(ids: SettingId[], listener: () => void): vscode.Disposable {
  return vscode.workspace.onDidChangeConfiguration((event) => {
    if (ids.some((id) => event.affectsConfiguration(id))) listener();
  });
}
