import { z } from "zod";
import { type AgentName, agentNames } from "../agents.ts";
import { answers, operation } from "../operation.ts";

const agentParam = z.enum(agentNames).describe(agentNames.join(", "));

const connectionParams = {
  agent: agentParam,
  yes: z.boolean().describe("make the change; without this it is only shown").optional(),
};

export const agentOperations = {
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

export interface AgentInfo {
  agent: AgentName;
  title: string;
  /** Its settings file, as an absolute path. */
  file: string;
  connected: boolean;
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
}
