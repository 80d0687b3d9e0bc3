import * as vscode from "vscode";
import type { StubReport } from "../../server/protocol/comparison.ts";
import { count } from "../../server/protocol/phrases.ts";
import { pick } from "../ask.ts";
import { pickModel } from "../models/pick.ts";
import { offer } from "../notifications.ts";
import { openReport } from "../reports.ts";
import { resultButtons, runInBackground } from "./background.ts";
import type { Commands, Invocation } from "./register.ts";
import { threadOf, turnOf } from "./targets.ts";

export const stubCommands: Commands = { replay, showStubs };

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
