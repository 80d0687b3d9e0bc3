import * as vscode from "vscode";
import { hostable } from "../../server/protocol/hosted-agents.ts";
import { count, inSentence, threadTitle } from "../../server/protocol/phrases.ts";
import { isRoutine } from "../../server/protocol/snapshot.ts";
import { pickModelOf } from "../agents/pick.ts";
import { pick } from "../ask.ts";
import { reversal, worthTelling } from "../navigation/announce.ts";
import { move } from "../navigation/move.ts";
import { flash, offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { plain, skipText } from "../text.ts";
import type { Commands, Invocation } from "./register.ts";
import { forkPointOf, nameOfForkPoint, orShown, threadOf } from "./targets.ts";

export const threadCommands: Commands = {
  capture: (invocation) => capture(invocation, undefined),
  captureWithLabel,
  newThread,
  fork: (invocation) => move(invocation.folder, "fork", forkPointOf(invocation)),
  forkWith,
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
  await vscode.commands.executeCommand("forkpoint.showChat");
}

async function forkWith(invocation: Invocation): Promise<void> {
  const { folder, thread, capture } = orShown(invocation);
  const run = (command: string) => () =>
    vscode.commands.executeCommand(`forkpoint.${command}`, { folder: folder.id, thread, capture });
  const ways = [
    { label: "$(hubot) Another agent…", value: run("forkWithAgent") },
    { label: "$(sparkle) Another model…", value: run("forkWithModel") },
    { label: "$(note) Other instructions…", value: run("forkWithInstructions") },
    {
      label: "$(book) Today's knowledge",
      value: () => move(folder, "fork", { ...forkPointOf(invocation), knowledge: "current" }),
    },
    { label: "$(server-process) A prompt, in the background…", value: run("forkInBackground") },
  ];
  await (
    await pick<() => unknown>(ways, { title: `Fork from ${await nameOfForkPoint(invocation)} With` })
  )?.();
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
  const title = await vscode.window.showInputBox({
    title: "Rename Thread",
    prompt: `Scripts go on knowing it as ${plain(thread.name)}`,
    value: thread.retitled ? thread.title : threadTitle(thread),
    validateInput: (typed) => (typed.trim() === "" ? "A thread needs a title." : undefined),
  });
  if (title !== undefined) await folder.call("rename", { thread: thread.id, title });
}

async function drop(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const thread = await threadOf(invocation, "Drop Thread", ({ status }) => status !== "abandoned");
  if (!thread) return;
  const reason = await vscode.window.showInputBox({
    title: `Drop ${threadTitle(thread)}`,
    prompt: "The thread is hidden and kept whole, and you can search for its reason later",
    placeHolder: "Why are you dropping it?",
  });
  if (reason === undefined) return;
  await folder.call("drop", { thread: thread.id, reason: reason.trim() || undefined });
  offer("info", `Dropped ${threadTitle(thread)}.`, await reversal(folder));
}

async function reopen(invocation: Invocation): Promise<void> {
  const thread = await threadOf(invocation, "Reopen Thread", ({ status }) => status === "abandoned");
  if (thread) await invocation.folder.call("reopen", { thread: thread.id });
}
