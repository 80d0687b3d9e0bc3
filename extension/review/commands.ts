import * as vscode from "vscode";
import { toErrorValue } from "../../server/protocol/errors.ts";
import type { Decided, HunkInfo } from "../../server/protocol/operations/review.ts";
import { count } from "../../server/protocol/phrases.ts";
import type { Params } from "../../server/protocol/table.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import type { Folder } from "../folders/folder.ts";
import { move } from "../navigation/move.ts";
import { flash } from "../notifications.ts";
import { saveFiles, unsavedFiles } from "../requests/unsaved.ts";
import { untilReloaded } from "../tabs.ts";
import { openPendingDiff } from "./original.ts";
import type { OpenFile } from "./pending.ts";
import { rangeOf } from "./pending.ts";
import { tick } from "../walkthrough.ts";

export const reviewCommands: Commands = {
  keepHunk: (invocation) => decideHunks(invocation, keep),
  undoHunk: (invocation) => decideHunks(invocation, undoQuietly),
  undoHunkWithReason: (invocation) => decideHunks(invocation, undoWithReason),
  keepFile: (invocation) => decideFile(invocation, keep),
  undoFile: (invocation) => decideFile(invocation, (folder, choice) => move(folder, "reject", choice)),
  keepAll: ({ folder }) => keep(folder, { all: true }),
  undoAll: ({ folder }) => move(folder, "reject", { all: true }),
  nextHunk: (invocation) => step(invocation, "next"),
  previousHunk: (invocation) => step(invocation, "previous"),
  diffPending,
  openPending,
};

/** Gives nothing if nothing was done. */
type Decide = (folder: Folder, choice: Params<"accept">) => Promise<Decided | undefined>;

async function keep(folder: Folder, choice: Params<"accept">): Promise<Decided> {
  const decided = await folder.call("accept", choice).catch(async (error: unknown) => {
    // A hunk that was typed in is known to the host only once that is saved.
    const unsaved = toErrorValue(error).code === "conflict" ? unsavedFiles(folder) : [];
    if (unsaved.length === 0) throw error;
    await saveFiles(folder, unsaved);
    return folder.call("accept", choice);
  });
  tick("review");
  flash("check", `Kept ${count(decided.hunks, "hunk")}. ${stillPending(decided)}`);
  return decided;
}

async function undoQuietly(folder: Folder, choice: Params<"reject">): Promise<Decided | undefined> {
  const decided = await move(folder, "reject", choice, { quiet: true });
  if (decided)
    flash(
      "discard",
      `Undid ${count(decided.hunks, "hunk")}, which Forkpoint: Undo brings back. ${stillPending(decided)}`,
    );
  return decided;
}

async function undoWithReason(folder: Folder, choice: Params<"accept">): Promise<Decided | undefined> {
  const reason = await vscode.window.showInputBox({
    title: "Undo with Reason",
    prompt: "The agent is told with your next prompt",
    placeHolder: "What is wrong with it?",
    ignoreFocusOut: true,
  });
  return reason === undefined
    ? undefined
    : undoQuietly(folder, { ...choice, reason: reason.trim() || undefined });
}

function stillPending({ pending }: Decided): string {
  return pending > 0 ? `${pending} to go.` : "None is left.";
}

/** A button names its hunk. A key acts on those at the cursor or in the selection, and then goes to the next. */
async function decideHunks(invocation: Invocation, decide: Decide): Promise<void> {
  const { pending } = invocation.services;
  if (invocation.hunks) {
    await decide(invocation.folder, { hunks: invocation.hunks });
    return pending.refresh();
  }
  const editor = vscode.window.activeTextEditor;
  const file = editor && pending.fileOf(editor.document.uri);
  if (!editor || !file) return flash("info", "Put the cursor in a pending hunk first.");
  const { document, selection } = editor;
  const hunks = (await pending.in(document)).hunks.filter(
    (hunk) => hunk.whole ?? rangeOf(hunk, document).intersection(selection),
  );
  if (hunks.length === 0) return flash("info", "Put the cursor in a pending hunk first.");
  const { version } = document;
  const decided = await decide(file.folder, { hunks: hunks.map(({ id }) => id) });
  if (!decided?.pending) return pending.refresh();
  if (decide !== keep && document.uri.scheme === "file")
    await untilReloaded(document, () => document.version !== version);
  await step({ ...invocation, folder: file.folder }, "next", { orHere: true });
}

async function decideFile(invocation: Invocation, decide: Decide): Promise<void> {
  const file = fileOf(invocation);
  if (file) await decide(file.folder, { paths: [file.path] });
}

async function diffPending(invocation: Invocation): Promise<void> {
  const file = fileOf(invocation);
  const own = invocation.services.pending.of(file?.folder).hunks.filter(({ path }) => path === file?.path);
  const hunk = own.find(({ id }) => invocation.hunks?.includes(id)) ?? own[0];
  if (file && hunk) await openPendingDiff(file.folder, hunk);
}

/** The file that a command was given, or else the active one, if it has pending hunks. */
function fileOf({ folder, path, services: { pending } }: Invocation): OpenFile | undefined {
  const uri = vscode.window.activeTextEditor?.document.uri;
  const file = path === undefined ? uri && pending.fileOf(uri) : { folder, path };
  if (pending.hasHunks(file)) return file;
  flash("info", "That file has no pending hunks.");
  return undefined;
}

/** Goes round through the hunks of all files. */
async function step(
  invocation: Invocation,
  way: "next" | "previous",
  { orHere = false } = {},
): Promise<void> {
  const { folder, services } = invocation;
  const { pending } = services;
  await pending.refresh();
  const editor = vscode.window.activeTextEditor;
  const uri = editor?.document.uri;
  const file = uri && pending.fileOf(uri);
  const here = file?.path ?? "";
  const listed = pending.of(folder).hunks;
  const shown = editor ? (await pending.in(editor.document)).hunks : [];
  const hunks = [...listed.filter(({ path }) => path !== here), ...shown].sort((a, b) =>
    comparePaths(a.path, b.path),
  );
  const line = (editor?.selection.active.line ?? 0) + 1;
  const order = (hunk: HunkInfo): number =>
    comparePaths(hunk.path, here) ||
    (editor && file ? rangeOf(hunk, editor.document).start.line + 1 - line : 0);
  const hunk =
    way === "next"
      ? (hunks.find((each) => order(each) > 0 || (orHere && order(each) === 0)) ?? hunks[0])
      : (hunks.findLast((each) => order(each) < 0) ?? hunks.at(-1));
  if (!hunk) return flash("check", "No hunks are pending.");
  await reveal(folder, hunk);
  if (!orHere) flash("diff", `Hunk ${hunks.indexOf(hunk) + 1} of ${hunks.length}`);
}

async function openPending({ folder, path, services }: Invocation): Promise<void> {
  const first = services.pending.of(folder).hunks.find((hunk) => hunk.path === path);
  if (first) await reveal(folder, first);
}

async function reveal(folder: Folder, hunk: HunkInfo): Promise<void> {
  if (hunk.status === "deleted") return openPendingDiff(folder, hunk);
  const selection = new vscode.Range(hunk.line - 1, 0, hunk.line - 1, 0);
  await vscode.commands.executeCommand("vscode.open", folder.uriOf(hunk.path), { selection });
}

function comparePaths(one: string, other: string): number {
  return one < other ? -1 : Number(one > other);
}
