import * as vscode from "vscode";
import { type NoteChoice, type NoteConflict, spotTitle } from "../../server/protocol/notes.ts";
import type { ShipPreview } from "../../server/protocol/operations/threads.ts";
import {
  captureTitle,
  count,
  inSentence,
  oneLine,
  threadTitle,
  titleAmong,
} from "../../server/protocol/phrases.ts";
import type { CaptureInfo, ThreadInfo } from "../../server/protocol/views.ts";
import { isOwnEdit } from "../../server/protocol/views.ts";
import { pick } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import { move } from "../navigation/move.ts";
import { listed, withoutIcons } from "../text.ts";
import { isListed } from "../threads/rows.ts";
import type { Commands, Invocation } from "./register.ts";
import { threadOf } from "./targets.ts";

export const shipCommands: Commands = { ship };

/** How much of the parent's later work the question lists. */
const NAMED = 6;

/** Asks only about what needs a person: the parent's later work, the other attempts, and notes that both changed. */
async function ship(invocation: Invocation): Promise<void> {
  const { folder } = invocation;
  const thread = await threadOf(
    invocation,
    "Ship Thread",
    (each) => each.status === "active" && isListed(each),
  );
  if (!thread) return;
  const preview = await folder.call("previewShip", { thread: thread.id });
  const title = threadTitle(thread);
  const later = await askAboutLaterWork(folder, title, preview);
  if (!later) return;
  const siblings = await askAboutSiblings(thread, preview);
  if (!siblings) return;

  const notes: Record<string, NoteChoice> = {};
  for (const conflict of preview.noteConflicts) {
    const choice = await askAboutNote(
      conflict,
      title,
      preview.parent ? threadTitle(preview.parent) : "its parent",
    );
    if (!choice) return;
    notes[conflict.note] = choice;
  }
  await move(folder, "ship", { thread: thread.id, dropSiblings: siblings === "drop", notes, ...later });
}

async function askAboutLaterWork(
  folder: Folder,
  name: string,
  { parent, laterWork }: ShipPreview,
): Promise<{ keepEdits: boolean } | undefined> {
  const { captures, pending } = laterWork;
  const describe = async (capture: CaptureInfo, index: number): Promise<string> => {
    if (capture.kind !== "edits" || capture.changed === 0 || index >= NAMED)
      return oneLine(captureTitle(capture), 60);
    const { files } = await folder.call("show", { target: capture.id });
    return `Your edits to ${inSentence(files.map(({ path }) => path))}`;
  };
  // A step is part of the turn that follows it.
  const whole = captures.filter(({ kind }, index) => kind !== "step" || index === captures.length - 1);
  const work = [
    ...(await Promise.all(whole.map(describe))),
    ...pending.map(({ path }) => `Your edits to ${path}`),
  ];
  if (!parent || work.length === 0) return { keepEdits: true };
  const hasEdits = pending.length > 0 || captures.some(isOwnEdit);
  const rest = `stays on ${threadTitle(parent)}, which is abandoned and can be reopened.`;
  const fate = hasEdits
    ? `Your own edits can come along. All of it also ${rest}`
    : `It ${rest} Nothing is merged.`;
  const choices = hasEdits
    ? [
        { title: "Ship with My Edits", keepEdits: true },
        { title: "Ship Without", keepEdits: false },
      ]
    : [{ title: "Ship Anyway", keepEdits: true }];
  const options = { modal: true, detail: `${listed(work, NAMED)}\n\n${fate}` };
  const chosen = await vscode.window.showWarningMessage(
    `“${threadTitle(parent)}” has later work that “${name}” lacks.`,
    options,
    ...choices,
  );
  return chosen && { keepEdits: chosen.keepEdits };
}

async function askAboutSiblings(
  thread: ThreadInfo,
  { siblings }: ShipPreview,
): Promise<"drop" | "keep" | undefined> {
  if (siblings.length === 0) return "keep";
  const chosen = await vscode.window.showInformationMessage(
    `Ship “${titleAmong(thread, siblings)}”, and drop the ${count(siblings.length, "other attempt")}?`,
    {
      modal: true,
      detail: `${listed(siblings.map((each) => titleAmong(each, [thread, ...siblings])))}\n\nDropped threads are kept whole.`,
    },
    { title: "Ship and Drop", siblings: "drop" as const },
    { title: "Ship Only", siblings: "keep" as const },
  );
  return chosen?.siblings;
}

function askAboutNote(conflict: NoteConflict, fork: string, parent: string): Promise<NoteChoice | undefined> {
  const version = (
    value: "fork" | "parent",
    thread: string,
  ): vscode.QuickPickItem & { value: NoteChoice } => ({
    label: withoutIcons(`As on ${thread}`),
    description: `${conflict[value].kind}, ${conflict[value].state}`,
    detail: withoutIcons(oneLine(conflict[value].text, 300)),
    value,
  });
  return pick(
    [version("fork", fork), version("parent", parent), { label: "Both texts, in one note", value: "both" }],
    {
      title: `Both threads changed the note on ${spotTitle(conflict.fork)}`,
      placeHolder: "The other version stays in history",
      ignoreFocusOut: true,
    },
  );
}
