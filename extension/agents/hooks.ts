import { basename } from "node:path";
import * as vscode from "vscode";
import { shownCommand } from "../../server/protocol/phrases.ts";
import { pick } from "../ask.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import { offer } from "../notifications.ts";
import { openPreview } from "../reports.ts";
import { plain, withoutIcons } from "../text.ts";
import { tick } from "../walkthrough.ts";
import { runInTerminal } from "./task.ts";

export const hookCommands: Commands = {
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
    description: info.outdated ? "connect again to update" : info.connected ? "connected" : undefined,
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
  const closeDiff = await openPreview(name, `${name} (${title})`, preview.before ?? "", preview.after ?? "");
  const choices = [
    { label: `$(check) ${action} ${withoutIcons(preview.file)}`, value: true },
    { label: "$(close) Cancel" },
  ];
  const agreed = await pick(choices, {
    title,
    placeHolder: "The diff shows the change",
    ignoreFocusOut: true,
  });
  await closeDiff();
  if (!agreed) return;

  const { next, recording, mcpCommand } = await folder.call(operation, { agent, yes: true });
  if (operation === "connectAgent") tick("agent");
  offer("info", `${preview.title} is ${state}. ${next ?? ""}`.trim());
  if (recording === false) {
    const start = { title: "Start Here", command: "forkpoint.capture", argument: { folder: folder.id } };
    offer("warning", `${folder.name} has no history yet, so nothing is recorded there.`, [start]);
  }
  if (mcpCommand) void offerMcpServer(preview.title, mcpCommand);
}

async function offerMcpServer(title: string, [program = "", ...args]: string[]): Promise<void> {
  const message = `Let ${title} search and read your threads? This runs: ${shownCommand([program, ...args])}`;
  if (!(await vscode.window.showInformationMessage(plain(message), "Add MCP Server"))) return;
  await runInTerminal(`Add the MCP server to ${title}`, [program, ...args]);
}
