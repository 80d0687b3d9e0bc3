import * as vscode from "vscode";
import type { Variant } from "../../server/protocol/operations/sandboxes.ts";
import { joined, oneLine } from "../../server/protocol/phrases.ts";
import { type Choice, pick, separator } from "../ask.ts";
import { pickModel } from "../models/pick.ts";
import { withoutIcons } from "../text.ts";
import type { Invocation } from "./register.ts";

export interface Plan {
  variants: Variant[];
  check: string | undefined;
}

const title = "Try Several Ways";

/** Collects two or more ways and a check command, on one list that the person adds to until it is right. */
export async function askForWays(invocation: Invocation): Promise<Plan | undefined> {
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

/** Empty for none. It is remembered in the editor's own state: a workspace's files never choose a command. */
export async function askForCheck(invocation: Invocation): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: "Check Command",
    prompt: "It runs on each thread's files, in a sandbox",
    placeHolder: "npm test",
    value: lastCheck(invocation),
    ignoreFocusOut: true,
  });
  if (typed !== undefined)
    await invocation.services.context.workspaceState.update(checkKey(invocation), typed.trim());
  return typed?.trim();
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

function lastCheck(invocation: Invocation): string | undefined {
  return invocation.services.context.workspaceState.get<string>(checkKey(invocation)) || undefined;
}

function checkKey({ folder }: Invocation): string {
  return `check ${folder.id}`;
}
