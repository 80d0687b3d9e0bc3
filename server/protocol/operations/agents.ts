import * as z from "zod";
import { type AgentName, agentNames } from "../agents.ts";
import { limits } from "../limits.ts";
import { answers, operation } from "../operation.ts";

const agentParam = z.enum(agentNames).describe(agentNames.join(", "));

const connectionParams = {
  agent: agentParam,
  yes: z.boolean().describe("make the change; without this it is only shown").optional(),
};

const idParam = z.string().min(1).max(limits.path);

const toolParam = z.object({
  id: idParam.optional(),
  name: z.string().max(limits.name),
  failed: z.boolean().optional(),
  /** The command, pattern or address that it was given. */
  subject: z.string().max(limits.label).optional(),
  /** The files that it names, as absolute paths. */
  paths: z.array(z.string().max(limits.path)).default([]),
});

export const agentOperations = {
  agentEvent: operation({
    summary: "Record one event of another agent's turn. `forkpoint hook` sends these.",
    effect: "adds",
    params: {
      agent: agentParam,
      phase: z.enum(["prompt", "tool", "answer", "end", "exit"]),
      conversation: idParam.describe("the agent's id for the conversation"),
      turn: idParam.describe("its id for the turn").optional(),
      model: z.string().max(limits.name).optional(),
      text: z.string().max(limits.prompt).describe("the prompt, or else the answer").optional(),
      tool: toolParam.optional(),
      subagent: z
        .boolean()
        .describe("it comes from a subagent, or reports on work in the background")
        .optional(),
      waiting: z.boolean().describe("the agent has answered, and its subagents work on").optional(),
      transcript: z.string().max(limits.path).describe("the agent's own log of the conversation").optional(),
      status: z
        .enum(["completed", "cancelled", "failed"])
        .describe("how the turn ended")
        .default("completed"),
    },
    value: answers<Briefing>(),
  }),
  agents: operation({
    summary: "List the agents that can be connected, and say which are.",
    effect: "reads",
    params: {},
    value: answers<AgentInfo[]>(),
    cli: { verb: "agents" },
  }),
  connectAgent: operation({
    summary: "Add Forkpoint's hooks to another agent's settings, so that its turns are captured.",
    effect: "adds",
    params: connectionParams,
    value: answers<SettingsChange>(),
    cli: { verb: "connect", arguments: ["agent"], flags: { yes: "-y, --yes" } },
  }),
  disconnectAgent: operation({
    summary: "Take Forkpoint's hooks out of another agent's settings.",
    effect: "adds",
    params: connectionParams,
    value: answers<SettingsChange>(),
    cli: { verb: "disconnect", arguments: ["agent"], flags: { yes: "-y, --yes" } },
  }),
};

export interface Briefing {
  /** What the agent should be told: that files changed under it, or the notes on those it touched. */
  context?: string;
}

export interface AgentInfo {
  agent: AgentName;
  title: string;
  /** Its settings file, as an absolute path. */
  file: string;
  connected: boolean;
  /** It has the hooks of an earlier version, which miss some events. Connecting again adds them. */
  outdated?: true;
}

export interface SettingsChange extends AgentInfo {
  /** The file's text, or null where there is no file. The two are equal when there is nothing to do. */
  before: string | null;
  after: string | null;
  /** The change as a unified diff. */
  patch: string;
  written: boolean;
  /** What is left for the person to do, such as trusting the hooks in that agent. */
  next?: string;
  /** After connecting: whether this folder has a history, without which its hooks record nothing here. */
  recording?: boolean;
  /** After connecting: the agent's own command that gives it Forkpoint's MCP tools. */
  mcpCommand?: string[];
}
