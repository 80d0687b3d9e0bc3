/** Runs the operations that rewrite the folder, and brings editors and messages along. */
import * as vscode from "vscode";
import { type ErrorValue, toErrorValue } from "../../server/protocol/errors.ts";
import type { GitChoice } from "../../server/protocol/params.ts";
import type { Params, Value } from "../../server/protocol/table.ts";
import { confirm } from "../ask.ts";
import { showError } from "../errors.ts";
import type { Folder } from "../folders/folder.ts";
import { whileWorking } from "../progress.ts";
import { tick } from "../walkthrough.ts";
import { announce, type Outcome } from "./announce.ts";
import { tellOfLaterEdits } from "./left-behind.ts";

export type Move = keyof typeof moves;

/**
 * Runs an operation that rewrites the folder. It asks the person what to do when git has moved or a turn is
 * in the way, says what happened, and shows any error. Undefined means that nothing was done.
 */
export async function move<Name extends Move>(
  folder: Folder,
  name: Name,
  params: Params<Name>,
  { quiet = false } = {},
): Promise<Value<Name> | undefined> {
  if (name !== "undo" && name !== "redo" && isRepeat(JSON.stringify([folder.id, name, params])))
    return undefined;
  const { title }: Manner = moves[name];
  const { chatOnly, thread = folder.status?.threadId } = params as Params<"rewind">;
  const left = chatOnly ? undefined : thread;
  const sent = asksAboutCommits(name, params) ? { ...params, git: (params as Way).git ?? "ask" } : params;
  try {
    const value = await (title
      ? whileWorking(title, (signal) => folder.call(name, sent, signal))
      : redoTurn(folder, left, () => folder.call(name, sent)));
    await folder.refresh();
    if (name === "fork" || name === "goto") tick("fork");
    if (name === "reject") tick("review");
    if (title && !quiet) await announce(folder, value as Outcome);
    if (name === "rewind" && left !== undefined) {
      const { base, capture } = value as Value<"rewind">;
      await tellOfLaterEdits(folder, left, base, capture);
    }
    return value;
  } catch (error) {
    const failure = toErrorValue(error);
    const way = await askForWay(folder, name, failure);
    last.time = 0;
    if (way !== "none") return way && move(folder, name, { ...params, ...way }, { quiet });
    // The chat shows a failed turn on that turn.
    if (failure.code !== "provider_failed" && (title || !failure.code.startsWith("agent_")))
      showError(error, folder);
    return undefined;
  }
}

const DOUBLE_CLICK_MS = 400;
let last = { request: "", time: 0 };

/** A row's button runs its command for each click of a double click. Undo and redo are meant to be repeated. */
function isRepeat(request: string): boolean {
  const repeats = request === last.request && Date.now() - last.time < DOUBLE_CLICK_MS;
  last = { request, time: Date.now() };
  return repeats;
}

/** Whoever undoes a move, or names the files to restore, has said what they want. */
function asksAboutCommits(name: Move, params: object): boolean {
  const isWhole = !(params as Params<"restore">).paths?.length;
  return moves[name].git.length > 0 && name !== "undo" && name !== "redo" && isWhole;
}

/** The folder moves as such a turn begins, long before its operation answers. */
async function redoTurn<Result>(
  folder: Folder,
  left: string | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  const listener = folder.onTurn((event) => {
    if (event.type !== "started" || !event.yours || !event.view.before) return;
    listener.dispose();
    if (left === undefined) return;
    tellOfLaterEdits(folder, left, event.view.before).catch((error: unknown) => showError(error, folder));
  });
  return work().finally(() => listener.dispose());
}

interface Manner {
  /** For progress. A move that goes on to run a turn has none: the chat shows it. */
  title?: string;
  /** The choices that it offers when git has moved. */
  git: GitWay[];
}

type GitWay = Exclude<GitChoice, "ask"> | "chatOnly";

/** What to add to the parameters for another try. */
type Way = { git?: GitChoice; chatOnly?: true; sandbox?: "scratch"; conflicts?: "markers" };

const everyWay: GitWay[] = ["carry", "chatOnly", "exact"];

const moves = {
  goto: { title: "Going there", git: everyWay },
  fork: { title: "Forking", git: everyWay },
  rewind: { title: "Rewinding", git: everyWay },
  edit: { git: everyWay },
  regenerate: { git: everyWay },
  resume: { title: "Preparing the session", git: ["carry", "exact"] },
  restore: { title: "Restoring files", git: ["carry", "exact"] },
  ship: { title: "Shipping", git: ["carry", "exact"] },
  revert: { title: "Reverting", git: [] },
  reject: { title: "Undoing hunks", git: [] },
  undo: { title: "Undoing", git: ["carry", "exact"] },
  redo: { title: "Redoing", git: ["carry", "exact"] },
} satisfies Record<string, Manner>;

const gitWays: Record<GitWay, { title: string; meaning: string; way: Way }> = {
  carry: {
    title: "Carry",
    meaning: "keep all that is committed, even from later turns, and add the uncommitted work from there",
    way: { git: "carry" },
  },
  chatOnly: {
    title: "Chat Only",
    meaning: "take the conversation and keep today's files",
    way: { chatOnly: true },
  },
  exact: {
    title: "Exact",
    meaning:
      "bring back the old files as they were, which takes later commits out of the folder but not out of git",
    way: { git: "exact" },
  },
};

/** `none` when the error leaves nothing to choose, and undefined when the person declines. */
async function askForWay(folder: Folder, name: Move, error: ErrorValue): Promise<Way | "none" | undefined> {
  if (error.code === "thread_busy") return askAboutTurn(folder, name, error);
  if (error.code === "conflict" && name === "revert") return askAboutConflict(error);
  if (error.code !== "git_moved" && error.code !== "git_busy") return "none";
  const { git }: Manner = moves[name];
  const choices = git
    .filter((way) => error.code === "git_moved" || way === "exact")
    .map((way) => gitWays[way]);
  if (choices.length === 0) return "none";
  const question =
    error.code === "git_moved" ? "Which files should the folder get?" : "Finish what git is doing first.";
  const detail = [error.message, "", ...choices.map(({ title, meaning }) => `${title}: ${meaning}.`)].join(
    "\n",
  );
  return (await vscode.window.showWarningMessage(question, { modal: true, detail }, ...choices))?.way;
}

async function askAboutConflict({ message }: ErrorValue): Promise<Way | undefined> {
  const detail = `${message}\n\nYou can merge the two by hand. Undo brings back the files as they are now.`;
  return (await confirm("Later edits are in the way.", detail, "Merge by Hand"))
    ? { conflicts: "markers" }
    : undefined;
}

async function askAboutTurn(folder: Folder, name: Move, { message }: ErrorValue): Promise<Way | undefined> {
  const isExternal = folder.status?.running.some(({ external }) => external);
  const stop = isExternal ? "Close the Turn" : "Stop the Turn";
  const choices = name === "fork" ? [stop, "Fork in Background"] : [stop];
  const detail = isExternal
    ? "Closing it captures what it has done so far. The agent itself goes on, so stop it in its own window first."
    : "Stopping it captures what it has done so far.";
  const choice = await vscode.window.showWarningMessage(message, { modal: true, detail }, ...choices);
  if (choice !== stop) return choice ? { sandbox: "scratch" } : undefined;
  const { running } = await folder.call("status", {});
  for (const { thread, sandbox } of running) {
    if (sandbox === "workspace") await folder.call("cancel", { thread });
  }
  return {};
}
