import { agentTitles, isAgentName } from "./agents.ts";

/** The agents that Forkpoint can start and drive through the Agent Client Protocol. */

/** The name of Forkpoint's own agent. */
export const OWN_AGENT = "forkpoint";

/** In a hosted agent's environment, the folder whose host records it, so that its hooks do not record it again. */
export const HOSTED_VARIABLE = "FORKPOINT_HOSTED";

export interface KnownAgent {
  title: string;
  /** Starts it as an ACP agent. */
  acp: [program: string, ...args: string[]];
  /** The npm package that has that program, at the version that Forkpoint is tested with. */
  package: string;
  /** Its own interface in a terminal: the program, and the words before a session's id and before a first prompt. */
  terminal: { program: string; resume: string[]; prompt: string[] };
}

export const knownAgents = {
  claude: {
    title: "Claude Code",
    acp: ["claude-agent-acp"],
    package: "@agentclientprotocol/claude-agent-acp@0.117.1",
    terminal: { program: "claude", resume: ["--resume"], prompt: [] },
  },
  codex: {
    title: "Codex",
    acp: ["codex-acp"],
    package: "@agentclientprotocol/codex-acp@2.13.0",
    terminal: { program: "codex", resume: ["resume"], prompt: [] },
  },
  gemini: {
    title: "Gemini CLI",
    acp: ["gemini", "--acp"],
    package: "@google/gemini-cli@0.72.0",
    terminal: { program: "gemini", resume: ["--resume"], prompt: ["--prompt-interactive"] },
  },
  copilot: {
    title: "Copilot",
    acp: ["copilot", "--acp"],
    package: "@github/copilot@1.0.102",
    terminal: { program: "copilot", resume: ["--resume"], prompt: ["--interactive"] },
  },
  opencode: {
    title: "opencode",
    acp: ["opencode", "acp"],
    package: "opencode-ai@1.19.5",
    terminal: { program: "opencode", resume: ["--session"], prompt: ["--prompt"] },
  },
} satisfies Record<string, KnownAgent>;

export type KnownAgentName = keyof typeof knownAgents;

export function knownAgent(name: string): KnownAgent | undefined {
  return Object.hasOwn(knownAgents, name) ? knownAgents[name as KnownAgentName] : undefined;
}

/** For people. An agent that the user added goes by its name. */
export function agentTitle(name: string): string {
  if (name === OWN_AGENT) return "Forkpoint";
  return isAgentName(name) ? agentTitles[name] : name;
}

/** How a fork's agent came to know the conversation: by its own session, cut at the fork point, or by a briefing. */
export type Memory = "session" | "briefing";

/** What a hosted agent lets the user choose and type. */
export interface AgentOptions {
  options: AgentOption[];
  commands: { name: string; description: string }[];
}

export interface AgentOption {
  id: string;
  name: string;
  /** `model` and `mode` are common to most agents. */
  category?: string;
  value: string;
  choices: { value: string; name: string; description?: string }[];
}

/** The agent to name so that a conversation stays with its outside agent, if the chat can host that one. */
export function hostable(outside: { name: string; observed: boolean } | undefined): string | undefined {
  return outside && (!outside.observed || knownAgent(outside.name)) ? outside.name : undefined;
}

/** By its id, or else by its category, such as `model`. */
export function findOption(options: AgentOption[], key: string): AgentOption | undefined {
  return options.find(({ id }) => id === key) ?? options.find(({ category }) => category === key);
}
