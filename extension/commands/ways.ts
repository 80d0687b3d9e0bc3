import * as vscode from "vscode";
import type { Variant } from "../../server/protocol/operations/sandboxes.ts";
import { count, joined, oneLine } from "../../server/protocol/phrases.ts";
import { type Choice, pick, separator } from "../ask.ts";
import { pickModel } from "../models/pick.ts";
import { offer } from "../notifications.ts";
import { withoutIcons } from "../text.ts";
import { tick } from "../walkthrough.ts";
import { warnIfUnconfined } from "./background.ts";
import { askForCheck, lastCheck } from "./compare.ts";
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
  await warnIfUnconfined(folder);
  const { threads } = await folder.call("tryWays", { ...plan, from });
  tick("ways");
  const passed = threads.filter(({ check }) => check?.exitCode === 0).length;
  const failed = threads.filter(({ attempt }) => attempt?.state === "failed").length;
  const outcome = joined(plan.check && `${passed} passed the check`, failed > 0 && `${failed} failed`);
  const argument = { folder: folder.id, threads: threads.map(({ thread }) => thread.id) };
  offer("info", `${count(threads.length, "way")} tried${outcome && `: ${outcome}`}.`, [
    { title: "Compare", command: "forkpoint.openCompare", argument },
  ]);
}

/** Collects two or more ways and a check command, on one list that the person adds to until it is right. */
async function askForWays(invocation: Invocation): Promise<Plan | undefined> {
  const first = await ask("The first way: what should the agent do?");
  if (!first) return undefined;
  const plan: Plan = { variants: [{ prompt: first }], check: lastCheck(invocation) };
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
  const prompt = variants.at(-1)?.prompt;
  const add = (field: keyof Variant, answer: () => Promise<string | undefined>) => async () => {
    const value = await answer();
    if (value) variants.push({ prompt, [field]: value });
  };
  const withSamePrompt = [
    {
      label: "$(add) The last prompt with another model…",
      value: add("model", () => pickModel(invocation.folder)),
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
      description: withoutIcons(joined(variant.model, variant.instructions && oneLine(variant.instructions))),
      value: () => variants.splice(index, 1),
    })),
  ];
}

async function ask(prompt: string, value?: string): Promise<string | undefined> {
  return (await vscode.window.showInputBox({ title, prompt, value, ignoreFocusOut: true }))?.trim();
}
