import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { isListed } from "../threads/rows.ts";
import type { Commands, Invocation } from "./register.ts";
import { threadChoices } from "./targets.ts";

export const compareCommands: Commands = { compare, check };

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

export function lastCheck(invocation: Invocation): string | undefined {
  return invocation.services.context.workspaceState.get<string>(checkKey(invocation)) || undefined;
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

/** Several threads. Those that were tried together start out checked, or else a fork and its parent. */
async function pickThreads({ folder, thread }: Invocation, title: string): Promise<string[] | undefined> {
  await folder.refresh();
  const first = folder.thread(thread ?? folder.status?.threadId);
  const latest = thread === undefined ? folder.threads[0] : undefined;
  const attempt = first?.settings.attempt ?? latest?.settings.attempt;
  const belongs = ({ id, settings }: ThreadInfo): boolean =>
    attempt ? settings.attempt === attempt : id === first?.id || id === first?.parent;
  const listed = folder.threads.filter(isListed);
  const unlisted = folder.threads.filter((each) => !isListed(each));
  const choices = threadChoices([...listed, ...unlisted]).map((each) => ({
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

function checkKey({ folder }: Invocation): string {
  return `check ${folder.id}`;
}
