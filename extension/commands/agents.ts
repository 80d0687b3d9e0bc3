import { basename } from "node:path";
import { pick } from "../ask.ts";
import { offer } from "../notifications.ts";
import { openPreview } from "../reports.ts";
import { withoutIcons } from "../text.ts";
import { tick } from "../walkthrough.ts";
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

  const { next } = await folder.call(operation, { agent, yes: true });
  if (operation === "connectAgent") tick("agent");
  offer("info", `${preview.title} is ${state}. ${next ?? ""}`.trim());
}
