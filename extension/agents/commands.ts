import * as vscode from "vscode";
import { agentTitle, hostable } from "../../server/protocol/hosted-agents.ts";
import { joined } from "../../server/protocol/phrases.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import { forkPointOf } from "../commands/targets.ts";
import { move } from "../navigation/move.ts";
import { offer } from "../notifications.ts";
import { hookCommands } from "./hooks.ts";
import { ensureInstalled, findAgents, pickAgent } from "./pick.ts";

export const agentCommands: Commands = { ...hookCommands, forkWithAgent, installAgent, openInTerminal };

async function forkWithAgent(invocation: Invocation): Promise<void> {
  const agent = await pickAgent("Fork with Another Agent");
  if (agent !== undefined) await move(invocation.folder, "fork", { ...forkPointOf(invocation), agent });
}

/** The next step after `agent_missing`. */
async function installAgent({ folder }: Invocation): Promise<void> {
  const name = hostable((await folder.call("conversation", { from: -1 })).outside);
  const listing = (await findAgents()).find((each) => each.name === name);
  if (listing && !listing.install)
    await vscode.commands.executeCommand("workbench.action.openSettings", "forkpoint.agents");
  else if (listing && listing.state !== "ready") await ensureInstalled(listing.name);
  else await pickAgent("Install an Agent");
}

/** The agent's program is the terminal's own process, so no shell reads its arguments. */
async function openInTerminal({ folder, thread }: Invocation): Promise<void> {
  const resumed = await move(folder, "resume", { thread });
  if (!resumed) return;
  const {
    agent,
    program,
    command: [name, ...shellArgs],
  } = resumed;
  if (program === undefined)
    return offer("error", `${name} was not found on the PATH. Install it, or go on in the chat.`);
  const title = joined(agentTitle(agent), resumed.thread);
  vscode.window
    .createTerminal({ name: title, cwd: folder.uri, shellPath: program, shellArgs, isTransient: true })
    .show();
}
