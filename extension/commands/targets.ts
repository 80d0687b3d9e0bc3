import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import type { ForkPoint } from "../../server/protocol/operations/captures.ts";
import {
  ago,
  authorName,
  captureTitle,
  count,
  joined,
  oneLine,
  threadTitle,
} from "../../server/protocol/phrases.ts";
import type { TurnView } from "../../server/protocol/turn-view.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { type Choice, pick, separator } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { threadOrCapture } from "../folders/selection.ts";
import { withoutIcons } from "../text.ts";
import { captureIcon, threadIcon } from "../threads/items.ts";
import { isListed, threadSummary } from "../threads/rows.ts";
import type { Invocation } from "./register.ts";

/** A picker offers no more of a thread's captures than this; the graph has them all. */
const MAX_CAPTURES = 500;

/** The thread that a command was given, or else one that the person picks among those that fit. */
export async function threadOf(
  { folder, thread }: Invocation,
  title: string,
  fits: (thread: ThreadInfo) => boolean = isListed,
): Promise<ThreadInfo | undefined> {
  await folder.refresh();
  if (thread !== undefined) {
    const named = folder.thread(thread);
    if (named) return named;
    throw new Failure("not_found", `There is no thread "${thread}".`, "Pick one in the Threads view.");
  }
  const choices = threadChoices(folder.threads.filter(fits));
  return pick(choices, { title, placeHolder: choices.length > 0 ? "Pick a thread" : "No thread fits" });
}

/** The capture that a command was given, or else one of a thread's that the person picks. */
export async function captureOf(
  { folder, thread, capture }: Invocation,
  title: string,
  fits?: (point: ForkPoint) => boolean,
): Promise<string | undefined> {
  if (capture !== undefined) return capture;
  return pick(await captureChoices(folder, thread, fits), { title, placeHolder: "Pick a capture" });
}

/** The thread or capture that a command was given, or else one that the person picks. */
export async function destinationOf(
  { folder, thread, capture }: Invocation,
  title: string,
): Promise<string | undefined> {
  const given = threadOrCapture(folder, { thread, capture });
  if (given !== undefined) return given;
  await folder.refresh();
  const threads = (fits: typeof isListed): vscode.QuickPickItem[] =>
    threadChoices(folder.threads.filter(fits)).map((choice) => ({ ...choice, value: choice.value.id }));
  const choices = [
    separator("threads"),
    ...threads(isListed),
    separator("captures of this thread"),
    ...(await captureChoices(folder, undefined)),
    separator("abandoned"),
    ...threads(({ status, current }) => status === "abandoned" && !current),
  ];
  return pick<string>(choices, { title, placeHolder: `Pick a thread or a capture of ${folder.name}` });
}

/** One rule for every command: it acts on the row that it was given, and else on what the chat shows. */
export function orShown(invocation: Invocation): Invocation {
  const { current } = invocation.services.selection;
  const isGiven = (invocation.thread ?? invocation.capture) !== undefined;
  return isGiven || current?.folder !== invocation.folder.id
    ? invocation
    : { ...invocation, thread: current.thread, capture: current.capture };
}

/** Where "here" is. */
export function forkPointOf(invocation: Invocation): { from?: string; parent?: string } {
  const { folder, thread, capture } = orShown(invocation);
  if (capture !== undefined) return { from: capture, parent: thread };
  return folder.thread(thread)?.current && !folder.status?.visiting ? {} : { from: thread };
}

/** Such as `“Add tests” on main`, for the title of a question. */
export async function nameOfForkPoint(invocation: Invocation): Promise<string> {
  const { folder, thread = folder.status?.threadId, capture } = orShown(invocation);
  const title = thread === undefined ? "now" : folder.titleOf(thread);
  return capture === undefined
    ? title
    : `“${oneLine(captureTitle((await folder.call("show", { target: capture })).capture), 40)}” on ${title}`;
}

/** The turn that ends at the given capture, or else the thread's last. */
export async function turnOf({ folder, thread, capture }: Invocation): Promise<TurnView> {
  const turn = (await folder.call("conversation", { target: capture ?? thread, parent: thread })).turns.at(
    -1,
  );
  if (turn) return turn;
  throw new Failure("not_found", "This thread has no turn yet.", "Send a prompt in the Chat view first.");
}

/** The current thread first, so that Enter takes it. */
export function threadChoices(threads: ThreadInfo[]): Choice<ThreadInfo>[] {
  return threads
    .toSorted((a, b) => Number(b.current) - Number(a.current))
    .map((thread) => ({
      label: withoutIcons(threadTitle(thread)),
      description: withoutIcons(
        joined(thread.current && "current", threadSummary(thread), ago(thread.updated)),
      ),
      iconPath: threadIcon(thread),
      value: thread,
    }));
}

async function captureChoices(
  folder: Folder,
  thread: string | undefined,
  fits?: (point: ForkPoint) => boolean,
): Promise<Choice<string>[]> {
  const captures = await folder.call("forkPoints", { thread, limit: MAX_CAPTURES });
  // Steps all read alike in a list. The tree, the chat and the graph show each within its turn.
  return captures
    .filter((point) => point.kind !== "step" && (fits?.(point) ?? true))
    .reverse()
    .map((capture) => ({
      label: withoutIcons(oneLine(captureTitle(capture))),
      description: withoutIcons(
        joined(
          capture.number !== undefined && `turn ${capture.number}`,
          capture.changed > 0 && count(capture.changed, "file"),
          authorName(capture.author),
          ago(capture.time),
        ),
      ),
      iconPath: captureIcon(capture),
      value: capture.id,
    }));
}
