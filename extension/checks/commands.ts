import * as vscode from "vscode";
import type { CheckResult } from "../../server/protocol/comparison.ts";
import { Failure } from "../../server/protocol/errors.ts";
import type { Verdict } from "../../server/protocol/views.ts";
import { pickThreads } from "../commands/compare.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import type { Folder } from "../folders/folder.ts";
import { threadOrCapture } from "../folders/selection.ts";
import { flash } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";

export const checkCommands: Commands = { check, showCheck, fixCheck };

/** Of a failure's output, how much of the end goes into a prompt. */
const PROMPT_OUTPUT = 4000;

/** Empty for none. It is remembered in the editor's own state: a workspace's files never choose a command unasked. */
export async function askForCheck(
  invocation: Invocation,
  prompt = "It runs on each thread's files, in a sandbox",
): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: "Check Command",
    prompt,
    placeHolder: "npm test",
    value: lastCheck(invocation),
    ignoreFocusOut: true,
  });
  if (typed !== undefined)
    await invocation.services.context.workspaceState.update(checkKey(invocation), typed.trim());
  return typed?.trim();
}

export function lastCheck(invocation: Invocation): string | undefined {
  const { standingCheck } = invocation.folder;
  const last = invocation.services.context.workspaceState.get<string>(checkKey(invocation));
  return (last ?? (standingCheck?.isAllowed && standingCheck.command)) || undefined;
}

function checkKey({ folder }: Invocation): string {
  return `check ${folder.id}`;
}

async function check(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const given = threadOrCapture(folder, invocation);
  const threads = given ? [given] : await pickThreads(invocation, "Run a Check On");
  const command = threads?.length ? await askForCheck(invocation) : undefined;
  if (!threads || !command) return;
  const results = await whileWorking(`Running ${command}`, (signal) =>
    folder.call("check", { command, threads }, signal),
  );
  const verdicts = results.map((result) => `${folder.titleOf(result.thread)}: ${verdictLine(result)}`);
  const sections = results.map(({ output }, index) => `${verdicts[index]}\n\n${output}`);
  await openReport("Check", results.length > 1 ? [...verdicts, "", ...sections] : sections);
}

function verdictLine({ command, exitCode }: Verdict): string {
  if (exitCode === 0) return `${command} passed`;
  return exitCode === null ? `${command} was stopped` : `${command} failed with exit code ${exitCode}`;
}

async function latestCheckOf({ folder, thread, capture }: Invocation): Promise<CheckResult> {
  const { check: result } = await folder.call("show", { target: capture ?? thread });
  if (result) return result;
  throw new Failure(
    "not_found",
    "These files have not been checked.",
    "Use Run a Check, or set forkpoint.check.",
  );
}

async function showCheck(invocation: Invocation): Promise<void> {
  const result = await latestCheckOf(invocation);
  await openReport("Check", [verdictLine(result), "", result.output]);
}

async function fixCheck(invocation: Invocation): Promise<void> {
  const { command, exitCode, output } = await latestCheckOf(invocation);
  if (exitCode === 0) return flash("pass", `${command} passed, so there is nothing to fix.`);
  await askAgent(invocation.folder, command, output);
}

/** The prompt waits in the chat's text box, where the person can add to it. */
export async function askAgent(
  folder: Folder,
  command: string,
  output: string,
  ...more: string[]
): Promise<void> {
  const end = output.trim().slice(-PROMPT_OUTPUT);
  const parts = [
    `\`${command}\` fails. Find the cause and fix it.`,
    ...more,
    end && `Its output ends:\n${end}`,
  ];
  await vscode.commands.executeCommand("forkpoint.setPrompt", {
    folder: folder.id,
    text: parts.filter(Boolean).join("\n\n"),
  });
}
