import * as vscode from "vscode";
import { toErrorValue } from "../../server/protocol/errors.ts";
import type { TurnResult } from "../../server/protocol/operations/turns.ts";
import { count } from "../../server/protocol/phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { explain, nextStepsFor } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import { type Button, offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import type { Commands, Invocation } from "./register.ts";
import { forkPointOf, nameOfForkPoint } from "./targets.ts";

export const backgroundCommands: Commands = { forkInBackground };

export async function warnIfUnconfined(folder: Folder): Promise<void> {
  const { confinement } = await folder.call("sandboxes", {});
  if (confinement.name !== "none") return;
  const message = `Commands cannot be confined here, so each one asks first. ${confinement.reason}`;
  offer("warning", explain({ message, hint: confinement.hint }));
}

/** The turn, if it completed. Its chat is not in view, so a failure names the thread and leads there. */
export async function runInBackground(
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

export function resultButtons(folder: Folder, thread: string): Button[] {
  const argument = { folder: folder.id, thread };
  return [
    { title: "Open Changes", command: "forkpoint.diff", argument },
    { title: "Go There", command: "forkpoint.goto", argument },
  ];
}

async function forkInBackground(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const point = forkPointOf(invocation);
  const prompt = await vscode.window.showInputBox({
    title: `Fork in Background from ${await nameOfForkPoint(invocation)}`,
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
    offer(
      "info",
      `${name} is done: ${count(turn.changes.length, "file")} changed.`,
      resultButtons(folder, id),
    );
}
