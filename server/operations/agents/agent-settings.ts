import { homedir } from "node:os";
import { join, resolve, sep } from "node:path";
import type { AgentName } from "../../protocol/agents.ts";
import { onWindows, shellQuoted } from "./launcher.ts";

/** Where each agent keeps its user's hooks, and how it spells one. */
export interface AgentSettings {
  file: string;
  /** The events to hook, under `hooks`. */
  events: string[];
  /** What goes into each event's list. */
  entry: object;
  /** What the file must have at its top. */
  required?: { version: number };
  /** What is left for the person to do. */
  next?: string;
}

/** The user's own settings are the place: a project's would be captured, and a goto could take the hooks away. */
export function settingsOf(agent: AgentName, launcher: string, env: Record<string, string>): AgentSettings {
  const home = env[onWindows ? "USERPROFILE" : "HOME"] || homedir();
  const folder = (variable: string, name: string): string => resolve(env[variable] || join(home, name));
  const bash = `${shellQuoted(launcher.replaceAll(sep, "/"))} ${agent}`;
  const powershell = `& '${launcher.replaceAll("'", "''")}' ${agent}`;
  // Claude Code runs hooks in Git Bash on Windows too.
  const command = onWindows && agent !== "claude" ? powershell : bash;
  const grouped = { hooks: [{ type: "command", command }] };
  const restart = "It takes effect in conversations that start from now on.";
  switch (agent) {
    case "claude":
      return {
        file: join(folder("CLAUDE_CONFIG_DIR", ".claude"), "settings.json"),
        events: ["UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"],
        entry: grouped,
        next: restart,
      };
    case "codex":
      return {
        file: join(folder("CODEX_HOME", ".codex"), "hooks.json"),
        events: ["UserPromptSubmit", "PostToolUse", "Stop"],
        entry: grouped,
        next: "Codex runs new hooks only once you trust them: open /hooks there.",
      };
    case "gemini":
      return {
        file: join(folder("GEMINI_CLI_HOME", ""), ".gemini", "settings.json"),
        events: ["BeforeAgent", "AfterTool", "AfterAgent", "SessionEnd"],
        entry: grouped,
        next: restart,
      };
    case "copilot":
      return {
        file: join(folder("COPILOT_HOME", ".copilot"), "hooks", "forkpoint.json"),
        events: ["userPromptSubmitted", "postToolUse", "agentStop", "sessionEnd"],
        entry: { type: "command", ...(onWindows ? { powershell } : { bash }) },
        required: { version: 1 },
        next: restart,
      };
    case "cursor":
      return {
        file: join(home, ".cursor", "hooks.json"),
        events: ["beforeSubmitPrompt", "postToolUse", "afterAgentResponse", "stop"],
        entry: { command },
        required: { version: 1 },
      };
  }
}
