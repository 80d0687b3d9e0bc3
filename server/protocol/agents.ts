/** The other agents whose hooks Forkpoint reads, each with its name for people. */
export const agentTitles = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  copilot: "Copilot",
  cursor: "Cursor",
} as const;

export type AgentName = keyof typeof agentTitles;

export const agentNames = Object.keys(agentTitles) as AgentName[];

export function isAgentName(name: string | undefined): name is AgentName {
  return name !== undefined && Object.hasOwn(agentTitles, name);
}
