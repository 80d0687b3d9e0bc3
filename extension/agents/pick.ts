/** Finding, picking and installing the agents that the chat can host. */

import { accessFrom } from "../../server/client/access.ts";
import { Failure } from "../../server/protocol/errors.ts";
import type { AgentListing } from "../../server/protocol/find-agent.ts";
import { agentTitle, findOption, OWN_AGENT } from "../../server/protocol/hosted-agents.ts";
import { shownCommand } from "../../server/protocol/phrases.ts";
import { confirm, pick } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { pickModel } from "../models/pick.ts";
import { whileWorking } from "../progress.ts";
import { setting } from "../settings.ts";
import { withoutIcons } from "../text.ts";
import { runInTerminal } from "./task.ts";

export async function findAgents(): Promise<AgentListing[]> {
  const { agentsFor } = await import("../connection/connection.ts");
  return agentsFor({ ...accessFrom(process.env), agents: setting("agents") });
}

const states = { ready: undefined, adapter: "needs its adapter", absent: "not installed" };

/** Undefined also when the agent is missing and the person does not install it. */
export async function pickAgent(title = "Select an Agent"): Promise<string | undefined> {
  const hosted = (await findAgents()).toSorted(
    (a, b) => Number(a.state === "absent") - Number(b.state === "absent"),
  );
  const choices = [
    ...hosted.map(({ name, title: label, state }) => ({
      label: withoutIcons(label),
      description: states[state],
      value: name,
    })),
    { label: agentTitle(OWN_AGENT), description: "with a model that you set up", value: OWN_AGENT },
  ];
  const name = await pick(choices, { title });
  return name !== undefined && (await ensureInstalled(name)) ? name : undefined;
}

/** Offers to install a missing program, showing the command, and runs that where its output can be read. */
export async function ensureInstalled(name: string): Promise<boolean> {
  const {
    title,
    state = "ready",
    install: [program, ...args] = [],
  } = (await findAgents()).find((each) => each.name === name) ?? {};
  if (state === "ready" || program === undefined) return true;
  const what = state === "adapter" ? `the adapter for ${title}` : title;
  const detail = `This runs:\n\n${shownCommand([program, ...args])}\n\nIt needs Node 22 or later, and uses your own sign-in.`;
  if (!(await confirm(`Install ${what}?`, detail, "Install"))) return false;
  if ((await runInTerminal(`Install ${what}`, [program, ...args])) === 0) return true;
  throw new Failure("agent_missing", `Installing ${what} failed.`, "The terminal shows why.");
}

/** A value for one of a hosted agent's options, which is named by its id or its category. */
export async function pickOption(
  folder: Folder,
  agent: string,
  key: string,
  current?: string,
): Promise<string | undefined> {
  const { options } = await whileWorking(`Asking ${agentTitle(agent)}`, (signal) =>
    folder.call("agentOptions", { agent }, signal),
  );
  const option = findOption(options, key);
  if (!option)
    throw new Failure(
      "not_found",
      `${agentTitle(agent)} offers no choice of ${key}.`,
      "Change it in that agent's own settings.",
    );
  const choices = option.choices.map(({ value, name, description }) => ({
    label: withoutIcons(name),
    description: value === current ? "current" : undefined,
    detail: description && withoutIcons(description),
    value,
  }));
  return pick(choices, { title: `${agentTitle(agent)}: ${option.name}` });
}

/** A model of that agent, which is our own unless it is given. */
export function pickModelOf(folder: Folder, agent: string | undefined): Promise<string | undefined> {
  return agent === undefined || agent === OWN_AGENT ? pickModel(folder) : pickOption(folder, agent, "model");
}

/** The hosted agent for a new conversation, unless that is for our own. */
export function defaultAgent(): string | undefined {
  return setting("agent") === OWN_AGENT ? undefined : setting("agent") || undefined;
}
