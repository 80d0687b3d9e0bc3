/** Where the programs of hosted agents are on this machine. Looking starts nothing and writes nothing. */

import { readFileSync } from "node:fs";
import { delimiter, isAbsolute, join } from "node:path";
import which from "which";
import { z } from "zod";
import { decodeText } from "../base/text.ts";
import type { AddedAgent, ModelAccess } from "./caller.ts";
import { addedAgentsSchema } from "./caller.ts";
import { Failure, messageOf } from "./errors.ts";
import { agentTitle, knownAgent, knownAgents, OWN_AGENT } from "./hosted-agents.ts";
import { shownCommand } from "./phrases.ts";

export interface AgentSearch extends Pick<ModelAccess, "env" | "agents" | "agentsFile"> {
  /** Where all stores are. Agents that the user installs for Forkpoint are there too. */
  home: string;
}

export interface AgentProgram {
  name: string;
  /** The program's absolute path, and its arguments. */
  command: [program: string, ...args: string[]];
  env: Record<string, string>;
}

/** The known agents and those that the user added. */
export function hostedAgentNames(search: AgentSearch): string[] {
  return [...new Set([...Object.keys(knownAgents), ...addedAgents(search).keys()])];
}

export function requireAgentName(name: string, search: AgentSearch): void {
  if (name === OWN_AGENT || knownAgent(name) || addedAgents(search).has(name)) return;
  throw new Failure(
    "agent_missing",
    `There is no agent named "${name}".`,
    `Use ${[OWN_AGENT, ...hostedAgentNames(search)].join(", ")}, or add it under the setting forkpoint.agents or in the file that FORKPOINT_AGENTS names.`,
  );
}

export function findAgent(name: string, search: AgentSearch): AgentProgram {
  requireAgentName(name, search);
  const added = addedAgents(search).get(name);
  const [program = "", ...args] = added
    ? [added.command, ...(added.args ?? [])]
    : (knownAgent(name)?.acp ?? []);
  const env = { ...search.env, ...added?.env };
  const found = findProgram(program, { env, home: search.home });
  if (found) return { name, command: [found, ...args], env };
  const install = added ? undefined : installCommand(name, search.home);
  throw new Failure(
    "agent_missing",
    `${agentTitle(name)} cannot be started, since ${program} was not found.`,
    install
      ? `Install it with \`${shownCommand(install)}\`, then retry.`
      : "Correct its command, which is a name on the PATH or an absolute path, then retry.",
  );
}

/** A relative folder on the PATH is passed over, since it would let a repository supply the program. */
export function findProgram(
  program: string,
  { env, home }: Pick<AgentSearch, "env" | "home">,
): string | undefined {
  const folders = (env.PATH ?? env.Path ?? "").split(delimiter).filter((folder) => isAbsolute(folder));
  const candidates = isAbsolute(program)
    ? [program]
    : [...folders, join(home, "agents", "node_modules", ".bin")].map((folder) => join(folder, program));
  return candidates.map((path) => which.sync(path, { nothrow: true })).find((path) => path !== null);
}

/** Puts a known agent's program where only Forkpoint looks. */
export function installCommand(name: string, home: string): string[] | undefined {
  const known = knownAgent(name);
  return known && ["npm", "install", "--prefix", join(home, "agents"), known.package];
}

function addedAgents({ agents, agentsFile }: AgentSearch): Map<string, AddedAgent> {
  return new Map(Object.entries({ ...(agentsFile && readAgentsFile(agentsFile)), ...agents }));
}

function readAgentsFile(file: string): Record<string, AddedAgent> {
  try {
    return addedAgentsSchema.parse(JSON.parse(decodeText(readFileSync(file)) ?? ""));
  } catch (error) {
    throw new Failure(
      "invalid_argument",
      `FORKPOINT_AGENTS names ${file}, which cannot be used: ${error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error)}`,
      'It should hold {"NAME": {"command": "…", "args": [], "env": {}}}.',
    );
  }
}

export interface AgentListing {
  name: string;
  title: string;
  /** `ready` can be started. `adapter` is on this machine, and needs its ACP adapter. */
  state: "ready" | "adapter" | "absent";
  install?: string[];
}

export function listAgents(search: AgentSearch): AgentListing[] {
  const added = addedAgents(search);
  return hostedAgentNames(search).map((name) => {
    const known = added.has(name) ? undefined : knownAgent(name);
    const has = (program: string | undefined): boolean =>
      program !== undefined && findProgram(program, search) !== undefined;
    const state = !known || has(known.acp[0]) ? "ready" : has(known.terminal.program) ? "adapter" : "absent";
    return { name, title: agentTitle(name), state, install: known && installCommand(name, search.home) };
  });
}
