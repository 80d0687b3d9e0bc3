import * as vscode from "vscode";
import { hostable } from "../../server/protocol/hosted-agents.ts";
import { count, inSentence } from "../../server/protocol/phrases.ts";
import { isRoutine } from "../../server/protocol/snapshot.ts";
import { pickModelOf } from "../agents/pick.ts";
import { reversal, worthTelling } from "../navigation/announce.ts";
import { move } from "../navigation/move.ts";
import { flash, offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { skipText } from "../text.ts";
import { tick } from "../walkthrough.ts";
import type { Commands, Invocation } from "./register.ts";
import { forkPointOf, threadOf } from "./targets.ts";

export const threadCommands: Commands = {
  capture: (invocation) => capture(invocation, undefined),
  captureWithLabel,
  newThread,
  fork: (invocation) => move(invocation.folder, "fork", forkPointOf(invocation)),
  forkWithModel,
  forkWithInstructions,
  rename,
  drop,
  reopen,
};

async function capture({ folder }: Invocation, label: string | undefined): Promise<void> {
  const { created, changed, skipped } = await whileWorking("Capturing", (signal) =>
    folder.call("capture", { label }, signal),
  );
  await folder.refresh();
  const summary = created ? `Captured: ${count(changed, "file")} changed` : "Nothing new to capture";
  flash("check", summary);
  tick("capture");

  if (!created) return;
  const missed = worthTelling(folder, skipped).filter((skip) => !isRoutine(skip));
  if (missed.length === 0) return;
  offer("warning", `Captured, but without ${inSentence(missed.map(skipText))}.`, [
    { title: "Show All", command: "forkpoint.showSkipped", argument: { folder: folder.id } },
  ]);
}

async function captureWithLabel(invocation: Invocation): Promise<void> {
  const label = await vscode.window.showInputBox({ title: "Capture", prompt: "A few words to find it by" });
  if (label !== undefined) await capture(invocation, label.trim() || undefined);
}

async function newThread({ folder }: Invocation): Promise<void> {
  await whileWorking("Starting a thread", (signal) => folder.call("newThread", {}, signal));
  await folder.refresh();
  await vscode.commands.executeCommand("forkpoint.chat.focus");
}

async function forkWithModel(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const point = forkPointOf(invocation);
  const agent = hostable((await folder.call("conversation", { target: point.from, from: -1 })).outside);
  const model = await pickModelOf(folder, agent);
  if (model !== undefined) await move(folder, "fork", { ...point, agent, model });
}

async function forkWithInstructions(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const point = forkPointOf(invocation);
  const { agent } = await folder.call("conversation", { target: point.from });
  const instructions = await vscode.window.showInputBox({
    title: "Fork with Other Instructions",
    prompt: "What the agent should keep to on the fork",
    value: agent?.instructions,
  });
  if (instructions !== undefined) await move(folder, "fork", { ...point, instructions });
}

async function rename(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const thread = await threadOf(invocation, "Rename Thread");
  if (!thread) return;
  const name = await vscode.window.showInputBox({
    title: "Rename Thread",
    value: thread.name,
    validateInput: (typed) => {
      if (typed.trim() === "") return "A thread needs a name.";
      const taken = folder.threads.some(({ id, name }) => name === typed.trim() && id !== thread.id);
      return taken ? "Another thread has that name." : undefined;
    },
  });
  if (name !== undefined) await folder.call("rename", { thread: thread.id, name });
}

async function drop(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const thread = await threadOf(invocation, "Drop Thread", ({ status }) => status !== "abandoned");
  if (!thread) return;
  const reason = await vscode.window.showInputBox({
    title: `Drop ${thread.name}`,
    prompt: "The thread is hidden and kept whole, and you can search for its reason later",
    placeHolder: "Why are you dropping it?",
  });
  if (reason === undefined) return;
  await folder.call("drop", { thread: thread.id, reason: reason.trim() || undefined });
  offer("info", `Dropped ${thread.name}.`, await reversal(folder));
}

async function reopen(invocation: Invocation): Promise<void> {
  const thread = await threadOf(invocation, "Reopen Thread", ({ status }) => status === "abandoned");
  if (thread) await invocation.folder.call("reopen", { thread: thread.id });
}
