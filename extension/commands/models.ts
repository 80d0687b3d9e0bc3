import * as vscode from "vscode";
import { checkSummary } from "../../server/protocol/phrases.ts";
import { confirm, pick } from "../ask.ts";
import { addressesWithKeys, forgetKey } from "../models/access.ts";
import { pickModel } from "../models/pick.ts";
import { setUpModel } from "../models/set-up.ts";
import { move } from "../navigation/move.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { changeSettings } from "../settings.ts";
import { withoutIcons } from "../text.ts";
import type { Commands, Invocation } from "./register.ts";

export const modelCommands: Commands = { setUpModel, selectModel, checkModel, removeKey, manageApprovals };

/** Changes the default. A thread that is pinned to another model is offered a fork. */
async function selectModel({ folder, services }: Invocation): Promise<void> {
  const model = await pickModel(folder);
  if (model === undefined) return;
  await changeSettings({ model });
  await services.folders.reconfigure();
  const { agent, name } = await folder.call("conversation", {});
  if (!agent || agent.model === model) return;
  const detail = `A thread keeps its model. New threads use ${model}, and so can a fork of this one.`;
  if (await confirm(`${name} is pinned to ${agent.model}.`, detail, `Fork with ${model}`)) {
    await move(folder, "fork", { model });
  }
}

async function checkModel({ folder }: Invocation): Promise<void> {
  const check = await whileWorking("Checking the connection", (signal) =>
    folder.call("checkModel", {}, signal),
  );
  offer(check.warnings.length > 0 ? "warning" : "info", [checkSummary(check), ...check.warnings].join(" "));
}

async function removeKey({ services: { context } }: Invocation): Promise<void> {
  const addresses = await addressesWithKeys(context);
  if (addresses.length === 0) return offer("info", "No API key is stored.");
  const choices = addresses.map((address) => ({ label: withoutIcons(address), value: address }));
  const address = await pick(choices, { title: "Remove an API Key" });
  if (address !== undefined) await forgetKey(context, address);
}

async function manageApprovals({ folder }: Invocation): Promise<void> {
  const rules = await folder.call("approvalRules", {});
  if (rules.length === 0) return offer("info", `Nothing is always allowed in ${folder.name}.`);
  const choices = rules.map((rule) => ({
    label: withoutIcons(rule.pattern),
    description: rule.kind,
    picked: true,
    rule,
  }));
  const kept = await vscode.window.showQuickPick(choices, {
    title: `Always Allowed in ${folder.name}`,
    placeHolder: "Uncheck what the agent should ask about again",
    canPickMany: true,
  });
  if (!kept) return;
  for (const choice of choices) {
    if (!kept.includes(choice)) await folder.call("removeApprovalRule", choice.rule);
  }
}
