import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { isListed } from "../threads/rows.ts";
import type { Commands, Invocation } from "./register.ts";
import { threadChoices } from "./targets.ts";

export const compareCommands: Commands = { compare };

async function compare(invocation: Invocation): Promise<void> {
  const threads = await pickThreads(invocation, "Compare Threads");
  if (!threads) return;
  if (threads.length < 2)
    throw new Failure("invalid_argument", "A comparison needs two threads.", "Pick two or more.");
  await vscode.commands.executeCommand("forkpoint.openCompare", { folder: invocation.folder.id, threads });
}

/** Several threads. Those that were tried together start out checked, or else a fork and its parent. */
export async function pickThreads(
  { folder, thread }: Invocation,
  title: string,
): Promise<string[] | undefined> {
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
