import * as vscode from "vscode";
import type { Comparison } from "../../server/protocol/comparison.ts";
import { toResult, unwrap } from "../../server/protocol/errors.ts";
import { agentTitle, hostable, OWN_AGENT } from "../../server/protocol/hosted-agents.ts";
import type { Variant } from "../../server/protocol/operations/sandboxes.ts";
import { count, joined, oneLine } from "../../server/protocol/phrases.ts";
import type { Params } from "../../server/protocol/table.ts";
import { defaultAgent, pickAgent, pickModelOf } from "../agents/pick.ts";
import { type Choice, confirm, pick, separator } from "../ask.ts";
import { askForCheck, lastCheck } from "../checks/commands.ts";
import type { Folder } from "../folders/folder.ts";
import { offer } from "../notifications.ts";
import { withoutIcons } from "../text.ts";
import { tick } from "../walkthrough.ts";
import { warnIfUnconfined } from "./background.ts";
import type { Commands, Invocation } from "./register.ts";
import { forkPointOf } from "./targets.ts";

export const waysCommands: Commands = { tryWays };

interface Plan {
  variants: Variant[];
  check: string | undefined;
}

const title = "Try Several Ways";

async function tryWays(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const { from } = forkPointOf(invocation);
  const plan = await askForWays(invocation);
  if (!plan) return;
  const threads = (await tryWithConsent(folder, { ...plan, from }))?.threads;
  if (!threads) return;
  tick("ways");
  const passed = threads.filter(({ check }) => check?.exitCode === 0).length;
  const failed = threads.filter(({ attempt }) => attempt?.state === "failed").length;
  const outcome = joined(plan.check && `${passed} passed the check`, failed > 0 && `${failed} failed`);
  const argument = { folder: folder.id, threads: threads.map(({ thread }) => thread.id) };
  offer("info", `${count(threads.length, "way")} tried${outcome && `: ${outcome}`}.`, [
    { title: "Compare", command: "forkpoint.openCompare", argument },
  ]);
}

async function tryWithConsent(folder: Folder, params: Params<"tryWays">): Promise<Comparison | undefined> {
  if (params.variants?.some(({ agent = OWN_AGENT }) => agent === OWN_AGENT)) await warnIfUnconfined(folder);
  const result = await toResult(() => folder.call("tryWays", params));
  if (result.ok || result.error.code !== "confirmation_required") return unwrap(result);
  const agreed = await confirm("Run the agents without confinement?", result.error.message, "Run");
  return agreed ? folder.call("tryWays", { ...params, yes: true }) : undefined;
}

/** Collects two or more ways and a check command, on one list that the person adds to until it is right. */
async function askForWays(invocation: Invocation): Promise<Plan | undefined> {
  const first = await ask("The first way: what should the agent do?");
  if (!first) return undefined;
  const { outside, turns } = await invocation.folder.call("conversation", {
    target: forkPointOf(invocation).from,
    from: -1,
  });
  const agent = hostable(outside) ?? (turns.length === 0 ? defaultAgent() : undefined);
  const plan: Plan = { variants: [{ prompt: first, agent }], check: lastCheck(invocation) };
  for (;;) {
    const placeHolder = plan.variants.length < 2 ? "Add at least one more way" : "Run them, or add more";
    const step = await pick(stepsOf(plan, invocation), { title, placeHolder, ignoreFocusOut: true });
    if (step === undefined) return undefined;
    if (step === "run") return plan;
    await step();
  }
}

type Step = "run" | (() => unknown);

function stepsOf(plan: Plan, invocation: Invocation): (Choice<Step> | vscode.QuickPickItem)[] {
  const { variants } = plan;
  const { prompt, agent } = variants.at(-1) ?? {};
  const add = (field: keyof Variant, answer: () => Promise<string | undefined>) => async () => {
    const value = await answer();
    if (value) variants.push({ prompt, agent, [field]: value });
  };
  const withSamePrompt = [
    { label: "$(add) The last prompt with another agent…", value: add("agent", () => pickAgent()) },
    {
      label: "$(add) The last prompt with another model…",
      value: add("model", () => pickModelOf(invocation.folder, agent)),
    },
    {
      label: "$(add) The last prompt with other instructions…",
      value: add("instructions", () => ask("Instructions")),
    },
  ];
  return [
    ...(variants.length < 2 ? [] : [{ label: `$(play) Run ${variants.length} ways`, value: "run" as const }]),
    { label: "$(add) Another prompt…", value: add("prompt", () => ask("What should the agent do?", prompt)) },
    ...(prompt ? withSamePrompt : []),
    {
      label: "$(beaker) Check command…",
      description: withoutIcons(plan.check ?? "none"),
      value: async () => {
        plan.check = ((await askForCheck(invocation)) ?? plan.check) || undefined;
      },
    },
    separator("pick a way to remove it"),
    ...variants.map((variant, index) => ({
      label: withoutIcons(`${index + 1}. ${oneLine(variant.prompt ?? "")}`),
      description: withoutIcons(
        joined(
          variant.agent && agentTitle(variant.agent),
          variant.model,
          variant.instructions && oneLine(variant.instructions),
        ),
      ),
      value: () => variants.splice(index, 1),
    })),
  ];
}

async function ask(prompt: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, prompt, value, ignoreFocusOut: true }))?.trim();
}
