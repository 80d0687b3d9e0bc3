import { posix } from "node:path";
import * as vscode from "vscode";
import type { Forked, Shipped } from "../../server/protocol/operations/threads.ts";
import { clipped, count, inSentence } from "../../server/protocol/phrases.ts";
import type { FileChange, SkippedPath } from "../../server/protocol/snapshot.ts";
import type { Arrival } from "../../server/protocol/views.ts";
import type { Folder } from "../folders/folder.ts";
import { type Button, offer, tell } from "../notifications.ts";
import { plain, skipText } from "../text.ts";
import { savedEdits } from "./left-behind.ts";

export type Outcome = Arrival | Forked | Shipped;

const BUTTON_TEXT = 28;

/** Says what the last operation did, with a button that names what it would reverse. */
export async function announce(folder: Folder, arrival: Outcome): Promise<void> {
  const { visiting, changes, saved, conflicts = [], notice } = arrival;
  const thread = folder.titleOf(arrival.thread);
  const kept = worthTelling(folder, arrival.kept).filter(({ reason }) => reason !== "ignored");
  const edits = saved ? await savedEdits(folder, saved) : undefined;
  const sentences = [
    headline(folder, arrival),
    visiting ? `Visiting an earlier capture of ${thread}.` : `On ${thread}.`,
    `${changes.length > 0 ? count(changes.length, "file") : "No file"} changed.`,
    edits?.sentence,
    kept.length > 0 && `Left alone: ${inSentence(kept.map(skipText))}.`,
    notice,
  ];
  const buttons = [...(await reversal(folder)), ...(edits?.buttons ?? [])];
  const text = sentences.filter(Boolean).join(" ");
  if (kept.length > 0) offer("warning", text, buttons);
  else tell(folder.id, { text, buttons });
  offerToFinish(folder, arrival);
  offerInstall(folder, changes);
  if (conflicts.length > 0) offerConflicts(folder, conflicts);
}

/** The button that reverses the last operation. It knows which one that was, since a notification can linger. */
export async function reversal(folder: Folder): Promise<Button[]> {
  const [[last], { undo, redo }] = await Promise.all([
    folder.call("operationLog", { limit: 1 }),
    folder.call("status", {}),
  ]);
  const argument = { folder: folder.id, operation: last?.id };
  if (last?.name === "undo")
    return redo ? [{ title: `Redo ${brief(redo)}`, command: "forkpoint.redo", argument }] : [];
  return undo ? [{ title: `Undo ${brief(undo)}`, command: "forkpoint.undo", argument }] : [];
}

/** An operation's summary as a button has room for it: without a capture's id, and in one pair of quotes. */
function brief(summary: string): string {
  return `“${clipped(summary.replace(/ \(\w{8}\)$/, "").replaceAll('"', ""), BUTTON_TEXT)}”`;
}

function headline(folder: Folder, outcome: Outcome): string | undefined {
  if ("shipped" in outcome) {
    const dropped = outcome.abandoned.map((name) => folder.titleOf(name));
    return dropped.length > 0 ? `Shipped. Dropped: ${inSentence(dropped)}.` : "Shipped.";
  }
  return "name" in outcome && outcome.name !== outcome.thread
    ? `Forked ${outcome.name} in the background.`
    : undefined;
}

/** A file that could not be replaced would pass for an edit on this thread, which undoes the thread's work there. */
function offerToFinish(folder: Folder, { kept, capture, thread }: Arrival): void {
  const paths = kept
    .filter(({ reason }) => reason === "unsaved" || reason === "unwritable")
    .map(({ path }) => path);
  if (paths.length === 0) return;
  offer(
    "warning",
    `The folder differs from ${folder.titleOf(thread)} in ${inSentence(paths)}. Until you restore that, it counts as your edit.`,
    [{ title: "Restore", command: "forkpoint.restore", argument: { folder: folder.id, capture, paths } }],
  );
}

function offerConflicts(folder: Folder, paths: string[]): void {
  const buttons = paths.slice(0, 3).map((path) => ({
    title: `Open ${posix.basename(path)}`,
    command: "vscode.open",
    argument: folder.uriOf(path),
  }));
  offer("warning", `Both sides changed ${inSentence(paths)}. Resolve the conflicts there.`, buttons);
}

const toldIn = new WeakMap<Folder, Set<string>>();

/** The left-out paths that deserve a warning. A protected one stays so for good, and is named once in a window. */
export function worthTelling(folder: Folder, paths: SkippedPath[]): SkippedPath[] {
  const told = toldIn.get(folder) ?? new Set();
  toldIn.set(folder, told);
  const news = paths.filter(({ path, reason }) => reason !== "protected" || !told.has(path));
  for (const { path, reason } of news) if (reason === "protected") told.add(path);
  return news;
}

/** More lockfiles than this would bury every other notification. */
const MAX_OFFERS = 2;

const installCommands = new Map([
  ["package-lock.json", "npm install"],
  ["npm-shrinkwrap.json", "npm install"],
  ["pnpm-lock.yaml", "pnpm install"],
  ["yarn.lock", "yarn install"],
  ["bun.lock", "bun install"],
  ["bun.lockb", "bun install"],
  ["deno.lock", "deno install"],
  ["uv.lock", "uv sync"],
  ["poetry.lock", "poetry install"],
  ["pdm.lock", "pdm sync"],
  ["Pipfile.lock", "pipenv sync"],
  ["Gemfile.lock", "bundle install"],
  ["composer.lock", "composer install"],
  ["mix.lock", "mix deps.get"],
  ["Podfile.lock", "pod install"],
  ["Cargo.lock", "cargo fetch"],
  ["go.sum", "go mod download"],
  ["packages.lock.json", "dotnet restore"],
]);

/** Dependencies belong to the folder, so after a lockfile changes they may no longer match it. */
export function offerInstall(folder: Folder, changes: FileChange[]): void {
  const lockfiles = changes.flatMap(({ path, status }) => {
    const command = installCommands.get(posix.basename(path));
    return command && status !== "deleted" ? [{ path, command }] : [];
  });
  lockfiles.sort((a, b) => a.path.length - b.path.length);
  for (const { path, command } of lockfiles.slice(0, MAX_OFFERS)) {
    const message = plain(`${path} changed, so the installed dependencies may not match it.`);
    void vscode.window.showInformationMessage(message, `Run ${command}`).then((chosen) => {
      if (!chosen) return;
      const terminal = vscode.window.createTerminal({
        name: command,
        cwd: folder.uriOf(posix.dirname(path)),
      });
      terminal.show();
      terminal.sendText(command);
    });
  }
}
