import * as vscode from "vscode";
import { newBranchFault } from "../../server/protocol/branch-names.ts";
import type { Exported } from "../../server/protocol/operations/git.ts";
import { count, inSentence } from "../../server/protocol/phrases.ts";
import { pick } from "../ask.ts";
import { offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import type { Commands, Invocation } from "./register.ts";
import { threadOf } from "./targets.ts";

export const exportCommands: Commands = { exportBranch, exportPatch };

async function exportBranch(invocation: Invocation): Promise<void> {
  const title = "Export to a Git Branch";
  const thread = await threadOf(invocation, title);
  if (!thread) return;
  const { turns, branches } = await invocation.folder.call("previewExport", { thread: thread.id });
  const prompt = "The new branch. HEAD, the index and the folder stay as they are";
  const branch = await vscode.window.showInputBox({
    title,
    prompt,
    value: `forkpoint/${slugOf(thread.name)}`,
    validateInput: (name) => newBranchFault(name, branches),
  });
  if (!branch) return;
  const commits = await pick(
    [
      { label: "One commit", value: "one" as const },
      { label: "One commit for each turn", value: "turns" as const },
    ],
    { title },
  );
  if (!commits) return;
  // A prompt is private until its author has seen it as a subject.
  const subjects: typeof turns = [];
  for (const [at, turn] of commits === "turns" ? turns.entries() : []) {
    const subject = await vscode.window.showInputBox({
      title,
      prompt: `The subject for turn ${at + 1} of ${turns.length}`,
      value: turn.subject,
    });
    if (subject === undefined) return;
    if (subject.trim()) subjects.push({ ...turn, subject });
  }
  const message =
    subjects.length > 0
      ? ""
      : await vscode.window.showInputBox({
          title,
          prompt: "The commit message",
          value: turns[0]?.subject || thread.name,
        });
  if (message === undefined) return;
  const params = { thread: thread.id, branch, commits, subjects, message: message.trim() || undefined };
  const exported = await whileWorking(`Writing ${branch}`, (signal) =>
    invocation.folder.call("exportBranch", params, signal),
  );
  offer(
    "info",
    `Wrote ${exported.branch}: ${count(exported.commits.length, "commit")}, ${summaryOf(exported)}`,
  );
}

async function exportPatch(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const thread = await threadOf(invocation, "Export as a Patch");
  if (!thread) return;
  const exported = await whileWorking("Making the patch", (signal) =>
    folder.call("exportPatch", { thread: thread.id }, signal),
  );
  // Beside the folder, so that the patch is not captured as a change of its own.
  const uri = await vscode.window.showSaveDialog({
    defaultUri: folder.uriOf(`../${slugOf(thread.name)}.patch`),
  });
  if (!uri) return;
  await vscode.workspace.fs.writeFile(uri, Buffer.from(exported.base64, "base64"));
  offer("info", `Wrote the patch: ${summaryOf(exported)}`, [
    { title: "Open", command: "vscode.open", argument: uri },
  ]);
}

function summaryOf({ files, untracked }: Exported): string {
  const added =
    untracked.length > 0 ? ` It adds files that git does not track: ${inSentence(untracked)}.` : "";
  return `${count(files.length, "file")}.${added}`;
}

function slugOf(name: string): string {
  return (
    name
      .replaceAll(/[^\p{L}\p{N}]+/gu, "-")
      .replaceAll(/^-|-$/g, "")
      .toLowerCase() || "thread"
  );
}
