import * as vscode from "vscode";
import { type Comparison, isUnderway } from "../../server/protocol/comparison.ts";
import { toResult, unwrap } from "../../server/protocol/errors.ts";
import { agentTitle, hostable, OWN_AGENT } from "../../server/protocol/hosted-agents.ts";
import type { Variant } from "../../server/protocol/operations/sandboxes.ts";
import { count, joined, oneLine } from "../../server/protocol/phrases.ts";
import type { Params } from "../../server/protocol/table.ts";
import { defaultAgent, pickAgent, pickModelOf } from "../agents/pick.ts";
import { askForPrompt, type Choice, confirm, pick, separator } from "../ask.ts";
import { askForCheck, lastCheck } from "../checks/commands.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import { offer } from "../notifications.ts";
import { withoutIcons } from "../text.ts";
import { tick } from "../walkthrough.ts";
import { warnIfUnconfined } from "./background.ts";
import type { Commands, Invocation } from "./register.ts";
import { forkPointOf, nameOfForkPoint } from "./targets.ts";

export const waysCommands: Commands = { tryWays };

interface Plan {
  variants: Variant[];
  check: string | undefined;
}

async function tryWays(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const { from } = forkPointOf(invocation);
  const plan = await askForWays(invocation);
  if (!plan) return;
  if (await tryWithConsent(folder, { ...plan, from })) tick("ways");
}

/** It goes by what the host says, so that it also comes in a window that was reloaded meanwhile. */
export function announceWaysTried(folders: Folders): vscode.Disposable {
  const underway = new Set<string | undefined>();
  return folders.onDidChange((folder) => {
    if (!folder?.status) return;
    const busy = new Set(
      folder.attempts.filter(isUnderway).map(({ thread }) => folder.thread(thread)?.settings.attempt),
    );
    for (const attempt of busy) if (attempt !== undefined) underway.add(attempt);
    for (const attempt of underway) {
      const ways = folder.threads
        .filter(({ settings }) => settings.attempt === attempt)
        .sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
      if (busy.has(attempt) || ways.length === 0) continue;
      underway.delete(attempt);
      const passed = ways.filter(({ check }) => check?.exitCode === 0).length;
      const failed = folder.attempts.filter(
        ({ thread, state }) => state === "failed" && ways.some(({ id }) => id === thread),
      ).length;
      const outcome = joined(
        ways.some(({ check }) => check) && `${passed} passed the check`,
        failed > 0 && `${failed} failed`,
      );
      const argument = { folder: folder.id, threads: ways.map(({ id }) => id) };
      offer("info", `${count(ways.length, "way")} tried${outcome && `: ${outcome}`}.`, [
        { title: "Compare", command: "forkpoint.openCompare", argument },
      ]);
    }
  });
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
  const title = `Try Several Ways from ${await nameOfForkPoint(invocation)}`;
  const first = await askForPrompt({
    title,
    prompt: "The first way: what should the agent do? Your folder stays as it is",
  });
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
  return (
    await vscode.window.showInputBox({ title: "Try Several Ways", prompt, value, ignoreFocusOut: true })
  )?.trim();
}
