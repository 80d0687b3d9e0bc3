import * as vscode from "vscode";
import type { HunkInfo } from "../../server/protocol/operations/review.ts";
import { BISECTING } from "../../server/protocol/phrases.ts";
import type { Params } from "../../server/protocol/table.ts";
import { search } from "../ask.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import { captureOf, orShown } from "../commands/targets.ts";
import { threadOrCapture } from "../folders/selection.ts";
import { move } from "../navigation/move.ts";
import { revertWithMerge } from "../navigation/revert.ts";
import { findFiles } from "../panels/find-files.ts";
import { openReport } from "../reports.ts";
import { plain, withoutIcons } from "../text.ts";
import { tick } from "../walkthrough.ts";
import { askAgent, askForCheck } from "./commands.ts";

export const bisectCommands: Commands = { bisect };

const OUTPUT_LINES = 60;

async function bisect(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const command = await askForCheck(
    invocation,
    "A command that fails now. It runs on earlier states, in a sandbox",
  );
  if (command) await runBisect(invocation, { command, thread: threadOrCapture(folder, orShown(invocation)) });
}

async function runBisect(invocation: Invocation, params: Params<"bisect">): Promise<void> {
  const { folder } = invocation;
  const found = await withRuns(invocation, (signal) => folder.call("bisect", params, signal));
  tick("bisect");
  const { outcome, message, capture, before, hunks, output = "" } = found;
  const patch = hunks.map(patchOf).join("\n");
  const again = async (more: Partial<Params<"bisect">> | undefined): Promise<unknown> =>
    more && runBisect(invocation, { ...params, ...more });
  const buttons: Record<string, false | (() => Thenable<unknown>)> = {
    [hunks.length === 1 ? "Undo That Hunk" : `Undo Those ${hunks.length} Hunks`]:
      capture !== null &&
      hunks.length > 0 &&
      (() => revertWithMerge(folder, { turn: capture, hunks: hunks.map(({ id }) => id) })),
    "Fork from Before": before !== undefined && (() => move(folder, "fork", { from: before })),
    "Ask the Agent to Fix It":
      outcome === "found" &&
      (() =>
        askAgent(folder, params.command, output, message, patch && `The cause is in this change:\n${patch}`)),
    "Start Later…":
      outcome === "start_fails" &&
      (async () => {
        const from = await captureOf({ ...invocation, capture: undefined }, "Where Did It Still Pass?");
        return again(from === undefined ? undefined : { from });
      }),
    "Use Today's Test…":
      outcome === "start_fails" &&
      (async () => {
        const path = await search(
          "Lay Today's Version over Each State",
          "Type a test file's name",
          async (query) =>
            (await findFiles(folder, query)).map((value) => ({ label: withoutIcons(value), value })),
        );
        return again(path === undefined ? undefined : { with: [...(params.with ?? []), path] });
      }),
  };
  if (outcome === "found" || output) {
    const cause = patch ? ["The fewest hunks that cause it:", "", patch] : [];
    const shown = output.split("\n").slice(-OUTPUT_LINES).join("\n").replaceAll(/^/gm, "    ");
    await openReport("Bisect.diff", [
      message,
      "",
      ...cause,
      `The end of the output of ${params.command}:`,
      "",
      shown,
    ]);
  }
  const titles = Object.keys(buttons).filter((title) => buttons[title]);
  const chosen = await (titles.length > 0
    ? vscode.window.showWarningMessage(plain(message), ...titles)
    : vscode.window.showInformationMessage(plain(message)));
  await (buttons[chosen ?? ""] || undefined)?.();
}

/** Shows how many runs are done, and lets the person cancel. */
function withRuns<Value>(
  { folder, services }: Invocation,
  work: (signal: AbortSignal) => Promise<Value>,
): Thenable<Value> {
  const options = {
    title: "Finding the turn that broke it",
    location: vscode.ProgressLocation.Notification,
    cancellable: true,
  };
  return vscode.window.withProgress(options, (bar, token) => {
    const cancelled = new AbortController();
    token.onCancellationRequested(() => cancelled.abort());
    const listener = services.folders.onProgress(({ folder: busy, progress: { title, done, total } }) => {
      if (busy === folder && title === BISECTING && total)
        bar.report({ message: `run ${done + 1} of about ${total}` });
    });
    return work(cancelled.signal).finally(() => listener.dispose());
  });
}

function patchOf({ path, line, removed, added }: HunkInfo): string {
  const signed = (text: string, sign: string): string =>
    text && `${text.replace(/\r?\n$/, "").replaceAll(/^/gm, sign)}\n`;
  return `@@ ${path}:${line} @@\n${signed(removed, "-")}${signed(added, "+")}`;
}
