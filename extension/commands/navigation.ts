import * as vscode from "vscode";
import { toErrorValue } from "../../server/protocol/errors.ts";
import type { GotoPreview } from "../../server/protocol/operations/navigation.ts";
import { ago, count, operationTitle } from "../../server/protocol/phrases.ts";
import { confirm, pick, separator } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { move } from "../navigation/move.ts";
import { revertWithMerge } from "../navigation/revert.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { setting } from "../settings.ts";
import { listed, withoutIcons } from "../text.ts";
import type { Commands, Invocation } from "./register.ts";
import { captureOf, destinationOf } from "./targets.ts";

export const navigationCommands: Commands = {
  goto,
  goBack,
  previewGoto,
  restore,
  revert,
  undo: (invocation) => reverse(invocation, "undo"),
  redo: (invocation) => reverse(invocation, "redo"),
  showOperationLog,
};

/** Goes at once, unless that would delete so many files as to surprise. */
async function goto(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const target = await destinationOf(invocation, "Go To");
  if (target === undefined) return;
  // Whatever stops the preview stops the goto too, which knows what to offer.
  const preview = await previewOf(invocation, target).catch((error: unknown) => {
    if (toErrorValue(error).code === "cancelled") throw error;
    return undefined;
  });
  if (preview && preview.removed >= setting("confirmDeletions")) {
    const question = `Going there removes ${count(preview.removed, "file")} from the folder.`;
    if (!(await confirm(question, describe(preview), "Go There"))) return;
  }
  await move(folder, "goto", { target, parent: invocation.thread });
}

/** Leads to the right one of the ways back, by what each does to the files and to the chat. */
async function goBack({ folder, services }: Invocation): Promise<void> {
  const { undo } = await folder.call("status", {});
  const here = { folder, services };
  const run = (command: string, capture?: string): unknown =>
    vscode.commands.executeCommand(`forkpoint.${command}`, { folder: folder.id, capture });
  const rewind = async (): Promise<unknown> => {
    const turn = await captureOf(here, "Rewind to Before", ({ kind }) => kind === "turn");
    return turn && run("rewind", turn);
  };
  const ways = [
    {
      label: "$(history) Rewind to before a turn…",
      detail: "Files and chat go back, and you get its prompt to edit. What came after is kept.",
      value: rewind,
    },
    {
      label: "$(diff-removed) Revert one turn…",
      detail: "Its changes leave the files. Later work and the chat stay.",
      value: () => run("revert"),
    },
    {
      label: "$(files) Restore the files of a capture…",
      detail: "All files go back. The chat stays.",
      value: () => run("restore"),
    },
    {
      label: "$(search) Recover edits of your own…",
      detail: "Brings back a version that you saved, even if git threw it away.",
      value: () => run("recover"),
    },
  ];
  if (undo) {
    const [[last], points] = await Promise.all([
      folder.call("operationLog", { limit: 1 }),
      folder.call("forkPoints", {}),
    ]);
    // After a turn, that turn is what one most likely wants to take back.
    const isStale = points.some(({ kind, time }) => kind === "turn" && time > (last?.time ?? 0));
    const summary = undo.replace(/\S+$/, (name) => folder.titleOf(name));
    ways[isStale ? "push" : "unshift"]({
      label: `$(discard) Undo “${withoutIcons(summary)}”`,
      detail: isStale
        ? "Reverses that, and not the turns that came after it."
        : "Reverses what you last did with Forkpoint.",
      value: () => run("undo"),
    });
  }
  await (
    await pick(ways, { title: `Go Back on ${folder.titleOf(folder.status?.threadId ?? "this thread")}` })
  )?.();
}

async function previewGoto(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const target = await destinationOf(invocation, "Preview Go To");
  if (target === undefined) return;
  const preview = await previewOf(invocation, target);
  const question = `Going there changes ${count(preview.changes.length, "file")}.`;
  if (await confirm(question, describe(preview), "Go There"))
    await move(folder, "goto", { target, parent: invocation.thread });
}

function previewOf({ folder, thread: parent }: Invocation, target: string): Promise<GotoPreview> {
  return whileWorking("Looking at what would change", (signal) =>
    folder.call("previewGoto", { target, parent }, signal),
  );
}

function describe({ changes, pending, kept }: GotoPreview): string {
  const section = (heading: string, lines: string[]): string[] =>
    lines.length > 0 ? [`${heading}\n${listed(lines, 6)}`] : [];
  return [
    ...section(
      "Changed:",
      changes.map(({ path, status }) => `${path} (${status})`),
    ),
    ...section(
      "Captured first:",
      pending.map(({ path }) => path),
    ),
    ...section(
      "Left alone:",
      kept.map(({ path }) => path),
    ),
    "Nothing is lost: Undo brings it all back.",
  ].join("\n\n");
}

async function restore(invocation: Invocation): Promise<void> {
  const { folder, path, paths = path ? [path] : undefined } = invocation;
  const from = await captureOf(invocation, path ? `Restore ${path} From` : "Restore Files From");
  if (from !== undefined) await move(folder, "restore", { from, paths });
}

async function revert(invocation: Invocation): Promise<void> {
  const turn = await captureOf(invocation, "Revert the Changes Of", ({ parent }) => parent !== null);
  const { folder, path } = invocation;
  if (turn !== undefined) await revertWithMerge(folder, { turn, paths: path ? [path] : undefined });
}

async function reverse({ folder, operation }: Invocation, name: "undo" | "redo"): Promise<void> {
  if (operation !== undefined && (await latestOperation(folder)) !== operation) {
    const button = { title: "Show Operation Log", command: "forkpoint.showOperationLog" };
    return offer("warning", "Other things were done since, so that button no longer applies.", [button]);
  }
  await move(folder, name, {});
}

async function latestOperation(folder: Folder): Promise<string | undefined> {
  return (await folder.call("operationLog", { limit: 1 }))[0]?.id;
}

async function showOperationLog({ folder }: Invocation): Promise<void> {
  const [entries, status] = await Promise.all([
    folder.call("operationLog", { limit: 500 }),
    folder.call("status", {}),
  ]);
  const offered = (name: "undo" | "redo", verb: string, icon: string): vscode.QuickPickItem[] => {
    const choice = {
      label: withoutIcons(`${verb} “${status[name]}”`),
      iconPath: new vscode.ThemeIcon(icon),
      value: name,
    };
    return status[name] ? [choice] : [];
  };
  const choices = [
    ...offered("undo", "Undo", "discard"),
    ...offered("redo", "Redo", "redo"),
    separator("latest first"),
    ...entries.map((entry) => ({ label: withoutIcons(operationTitle(entry)), description: ago(entry.time) })),
  ];
  const name = await pick<"undo" | "redo">(choices, { title: "Operation Log" });
  if (name) await move(folder, name, {});
}
