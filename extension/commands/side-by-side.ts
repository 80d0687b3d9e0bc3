import * as vscode from "vscode";
import type { StubReport } from "../../server/protocol/comparison.ts";
import { Failure, toErrorValue } from "../../server/protocol/errors.ts";
import type { TurnResult } from "../../server/protocol/operations/turns.ts";
import { count, joined } from "../../server/protocol/phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { pick } from "../ask.ts";
import { explain, nextStepsFor } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import { pickModel } from "../models/pick.ts";
import { type Button, offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { isListed } from "../threads/listing.ts";
import type { Commands, Invocation } from "./register.ts";
import { forkPointOf, threadChoices, threadOf, turnOf } from "./targets.ts";
import { askForCheck, askForWays } from "./ways.ts";

export const sideBySideCommands: Commands = { forkInBackground, tryWays, compare, check, replay, showStubs };

async function forkInBackground(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const point = forkPointOf(invocation);
  const prompt = await vscode.window.showInputBox({
    title: "Fork in Background",
    prompt: "What should the agent do there? Your folder stays as it is",
    ignoreFocusOut: true,
  });
  if (!prompt?.trim()) return;
  await warnIfUnconfined(folder);
  const { id, name } = await whileWorking("Forking", (signal) =>
    folder.call("fork", { ...point, sandbox: "scratch" }, signal),
  );
  const turn = await runInBackground(folder, { id, name }, prompt);
  if (turn)
    offer("info", `${name} is done: ${count(turn.changes.length, "file")} changed.`, visit(folder, id));
}

async function tryWays(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const { from } = forkPointOf(invocation);
  const plan = await askForWays(invocation);
  if (!plan) return;
  await warnIfUnconfined(folder);
  const { threads } = await folder.call("tryWays", { ...plan, from });
  const passed = threads.filter(({ check }) => check?.exitCode === 0).length;
  const failed = threads.filter(({ attempt }) => attempt?.state === "failed").length;
  const outcome = joined(plan.check && `${passed} passed the check`, failed > 0 && `${failed} failed`);
  const argument = { folder: folder.id, threads: threads.map(({ thread }) => thread.id) };
  offer("info", `${count(threads.length, "way")} tried${outcome && `: ${outcome}`}.`, [
    { title: "Compare", command: "forkpoint.openCompare", argument },
  ]);
}

async function compare(invocation: Invocation): Promise<void> {
  const threads = await pickThreads(invocation, "Compare Threads");
  if (!threads) return;
  if (threads.length < 2)
    throw new Failure("invalid_argument", "A comparison needs two threads.", "Pick two or more.");
  await vscode.commands.executeCommand("forkpoint.openCompare", { folder: invocation.folder.id, threads });
}

async function check(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const threads = invocation.thread ? [invocation.thread] : await pickThreads(invocation, "Run a Check On");
  const command = threads?.length ? await askForCheck(invocation) : undefined;
  if (!threads || !command) return;
  const results = await whileWorking(`Running ${command}`, (signal) =>
    folder.call("check", { command, threads }, signal),
  );
  const verdicts = results.map(({ thread, exitCode }) => {
    const verdict =
      exitCode === 0 ? "passed" : exitCode === null ? "was stopped" : `failed with exit code ${exitCode}`;
    return `${folder.thread(thread)?.name ?? thread}: ${command} ${verdict}`;
  });
  const sections = results.map(({ output }, index) => `${verdicts[index]}\n\n${output}`);
  await openReport("Check", results.length > 1 ? [...verdicts, "", ...sections] : sections);
}

/** Runs a past turn again with another prompt or model, while the record answers its external operations. */
async function replay(invocation: Invocation): Promise<void> {
  const { folder, thread } = invocation;
  const title = "Replay with Stubs";
  const turn = await turnOf(invocation);
  const change = await pick(
    [
      { label: "With another prompt…", value: "prompt" },
      { label: "With another model…", value: "model" },
      { label: "As it was", value: "nothing" },
    ],
    { title, placeHolder: "Fetches, MCP calls and networked commands are answered from the record" },
  );
  if (!change) return;
  const prompt =
    change === "prompt" ? await vscode.window.showInputBox({ title, value: turn.prompt }) : turn.prompt;
  const model = change === "model" ? await pickModel(folder) : undefined;
  if (!prompt || (change === "model" && !model)) return;

  const from = turn.before ?? undefined;
  const { id, name } = await folder.call("fork", {
    from,
    parent: thread ?? turn.thread,
    mode: "stub",
    model,
  });
  if (!(await runInBackground(folder, { id, name }, prompt))) return;
  const { used, left } = await folder.call("stubs", { thread: id });
  offer("info", `${name} is done: ${count(used.length, "stub")} used, ${left.length} left.`, [
    { title: "Show Stubs", command: "forkpoint.showStubs", argument: { folder: folder.id, thread: id } },
    ...visit(folder, id),
  ]);
}

async function showStubs(invocation: Invocation): Promise<void> {
  const thread = await threadOf(invocation, "Show Stubs", ({ settings }) => settings.stub !== undefined);
  if (!thread) return;
  const { used, left } = await invocation.folder.call("stubs", { thread: thread.id });
  const section = (heading: string, calls: StubReport["used"]): string =>
    [`${heading}: ${calls.length}`, ...calls.map((call) => `  ${call.tool} ${call.arguments}`)].join("\n");
  await openReport("Stubs", [thread.name, "", section("Used", used), "", section("Left", left)]);
}

/** Several threads. Those that were tried together start out checked, or else a fork and its parent. */
async function pickThreads({ folder, thread }: Invocation, title: string): Promise<string[] | undefined> {
  await folder.refresh();
  const first = folder.thread(thread ?? folder.status?.threadId);
  const latest = thread === undefined ? folder.threads[0] : undefined;
  const attempt = first?.settings.attempt ?? latest?.settings.attempt;
  const belongs = ({ id, settings }: ThreadInfo): boolean =>
    attempt ? settings.attempt === attempt : id === first?.id || id === first?.parent;
  const listed = folder.threads.filter(isListed);
  const abandoned = folder.threads.filter((each) => !isListed(each));
  const choices = threadChoices([...listed, ...abandoned]).map((each) => ({
    ...each,
    picked: belongs(each.value),
  }));
  const chosen = await vscode.window.showQuickPick(choices, {
    title,
    canPickMany: true,
    matchOnDescription: true,
  });
  return chosen
    ?.map(({ value }) => value)
    .sort((a, b) => a.created - b.created || a.name.localeCompare(b.name, "en", { numeric: true }))
    .map(({ id }) => id);
}

async function warnIfUnconfined(folder: Folder): Promise<void> {
  const { confinement } = await folder.call("sandboxes", {});
  if (confinement.name !== "none") return;
  const message = `Commands cannot be confined here, so each one asks first. ${confinement.reason}`;
  offer("warning", explain({ message, hint: confinement.hint }));
}

/** The turn, if it completed. Its chat is not in view, so a failure names the thread and leads there. */
async function runInBackground(
  folder: Folder,
  { id, name }: Pick<ThreadInfo, "id" | "name">,
  prompt: string,
): Promise<TurnResult | undefined> {
  try {
    const turn = await folder.call("run", { thread: id, prompt });
    return turn.status === "completed" ? turn : undefined;
  } catch (error) {
    const value = toErrorValue(error);
    if (value.code === "cancelled") return undefined;
    offer("error", `${name} failed. ${explain(value)}`, [
      { title: "Show Chat", command: "forkpoint.showThread", argument: { folder: folder.id, thread: id } },
      ...nextStepsFor(value.code, folder),
    ]);
    return undefined;
  }
}

function visit(folder: Folder, thread: string): Button[] {
  const argument = { folder: folder.id, thread };
  return [
    { title: "Open Changes", command: "forkpoint.diff", argument },
    { title: "Go There", command: "forkpoint.goto", argument },
  ];
}
