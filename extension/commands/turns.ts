import * as vscode from "vscode";
import { isUnderway, type StubReport } from "../../server/protocol/comparison.ts";
import { hostable } from "../../server/protocol/hosted-agents.ts";
import { count, oneLine } from "../../server/protocol/phrases.ts";
import { pickModelOf } from "../agents/pick.ts";
import { askForPrompt, confirm, pick } from "../ask.ts";
import { pickModel } from "../models/pick.ts";
import { move } from "../navigation/move.ts";
import { offer } from "../notifications.ts";
import { openReport } from "../reports.ts";
import { resultButtons, runInBackground } from "./background.ts";
import type { Commands, Invocation } from "./register.ts";
import { orShown, threadOf, turnOf } from "./targets.ts";

export const turnCommands: Commands = {
  stop,
  retry: (invocation) => retry(orShown(invocation)),
  rewind: onNamedTurn("Rewind", "The files and the chat go back to before it.", rewind),
  editPrompt: (invocation) => editPrompt(orShown(invocation)),
  regenerate: onNamedTurn(
    "Regenerate",
    "The files and the chat go back to before it, and it runs again.",
    regenerate,
  ),
  regenerateWithModel: (invocation) => regenerateWithModel(orShown(invocation)),
};

/** A row names its turn. From the palette, a question has to. */
function onNamedTurn(
  verb: string,
  effect: string,
  act: (invocation: Invocation) => Promise<void>,
): Commands[string] {
  return async (given) => {
    if ((given.thread ?? given.capture) !== undefined) return act(given);
    const invocation = orShown(given);
    const { prompt, thread } = await turnOf(invocation);
    const question = `${verb} “${oneLine(prompt, 60)}” on ${invocation.folder.titleOf(invocation.thread ?? thread)}?`;
    if (await confirm(question, `${effect} What you leave is kept.`, verb)) await act(invocation);
  };
}

async function stop(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  await folder.refresh();
  const attempts = folder.attempts.filter(isUnderway).map(({ thread }) => thread);
  const busy = folder.threads.filter(({ id, running }) => running ?? attempts.includes(id));
  if (busy.length === 0) return offer("info", "No turn is running.");
  const thread = await threadOf(
    { ...invocation, thread: invocation.thread ?? (busy.length === 1 ? busy[0]?.id : undefined) },
    "Stop",
    ({ id }) => busy.some((each) => each.id === id),
  );
  if (thread)
    await folder.call(attempts.includes(thread.id) ? "stopAttempt" : "cancel", { thread: thread.id });
}

async function rewind({ folder, thread, capture }: Invocation): Promise<void> {
  const rewound = await move(folder, "rewind", { thread, turn: capture });
  if (!rewound) return;
  const { prompt: text, attachments } = rewound;
  await vscode.commands.executeCommand("forkpoint.setPrompt", { folder: folder.id, text, attachments });
}

async function editPrompt(invocation: Invocation): Promise<void> {
  const { folder, thread } = invocation;
  const turn = await turnOf(invocation);
  const prompt = await askForPrompt({
    title: `Edit and Resend on ${folder.titleOf(thread ?? turn.thread)}`,
    value: turn.prompt,
  });
  if (prompt?.trim())
    await move(folder, "edit", { thread, turn: turn.id, prompt, agent: hostable(turn.outside) });
}

async function retry({ folder, thread }: Invocation): Promise<void> {
  const { outside } = await folder.call("conversation", { target: thread, from: -1 });
  await folder.call("retry", { thread, agent: hostable(outside) });
}

async function regenerate(invocation: Invocation): Promise<void> {
  const { folder, thread, capture } = invocation;
  await move(folder, "regenerate", {
    thread,
    turn: capture,
    agent: hostable((await turnOf(invocation)).outside),
  });
}

async function regenerateWithModel(invocation: Invocation): Promise<void> {
  const { folder, thread, capture } = invocation;
  const agent = hostable((await turnOf(invocation)).outside);
  const model = await pickModelOf(folder, agent);
  if (model !== undefined) await move(folder, "regenerate", { thread, turn: capture, agent, model });
}

export const stubCommands: Commands = { replay, showStubs };

/** Runs a past turn again with another prompt or model, while the record answers its external operations. */
async function replay(given: Invocation): Promise<void> {
  const invocation = orShown(given);
  const { folder, thread } = invocation;
  const turn = await turnOf(invocation);
  const title = `Replay with Stubs: “${oneLine(turn.prompt, 40)}”`;
  const change = await pick(
    [
      { label: "With another prompt…", value: "prompt" },
      { label: "With another model…", value: "model" },
      { label: "As it was", value: "nothing" },
    ],
    { title, placeHolder: "Fetches, MCP calls and networked commands are answered from the record" },
  );
  if (!change) return;
  const prompt = change === "prompt" ? await askForPrompt({ title, value: turn.prompt }) : turn.prompt;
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
    ...resultButtons(folder, id),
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
