import { basename } from "node:path";
import * as vscode from "vscode";
import { offer } from "../errors.ts";
import { reportUri } from "../reports.ts";
import { withoutIcons } from "../text.ts";
import { pick } from "./pick.ts";
import type { Commands, Invocation } from "./register.ts";

export const agentCommands: Commands = {
  connectAgent: (invocation) => changeHooks(invocation, "connectAgent"),
  disconnectAgent: (invocation) => changeHooks(invocation, "disconnectAgent"),
};

const wording = {
  connectAgent: { title: "Connect an Agent", action: "Add the hooks to", state: "connected" },
  disconnectAgent: { title: "Disconnect an Agent", action: "Remove the hooks from", state: "disconnected" },
};

/** Shows the change to the agent's settings file as a diff, and makes it only when told to. */
async function changeHooks({ folder }: Invocation, operation: keyof typeof wording): Promise<void> {
  const { title, action, state } = wording[operation];
  const agents = (await folder.call("agents", {})).map((info) => ({
    label: info.title,
    description: info.connected ? "connected" : undefined,
    detail: withoutIcons(info.file),
    value: info.agent,
  }));
  const agent = await pick(agents, {
    title,
    placeHolder: "A connected agent's turns are captured like Forkpoint's own",
  });
  if (!agent) return;

  const preview = await folder.call(operation, { agent });
  if (preview.before === preview.after) return offer("info", `${preview.title} is ${state} already.`);
  const name = basename(preview.file);
  const sides = [preview.before, preview.after].map((text) => reportUri(name, text ?? ""));
  await vscode.commands.executeCommand("vscode.diff", ...sides, `${name} (${title})`);
  const choices = [
    { label: `$(check) ${action} ${withoutIcons(preview.file)}`, value: true },
    { label: "$(close) Cancel" },
  ];
  if (!(await pick(choices, { title, placeHolder: "The diff shows the change", ignoreFocusOut: true })))
    return;

  const { next } = await folder.call(operation, { agent, yes: true });
  offer("info", `${preview.title} is ${state}. ${next ?? ""}`.trim());
}
