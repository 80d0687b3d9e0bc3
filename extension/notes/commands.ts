import { posix } from "node:path";
import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import { type NoteInfo, type Spot, spotTitle } from "../../server/protocol/notes.ts";
import { joined, noteTitle } from "../../server/protocol/phrases.ts";
import { type Choice, pick } from "../ask.ts";
import type { Folder } from "../folders/folder.ts";
import type { Commands, Invocation } from "../commands/register.ts";
import { capturedUri } from "../diffs/captured-files.ts";
import { cursorIn, openAt, requireCursor, unsavedText } from "../folders/cursor.ts";
import { reversal } from "../navigation/announce.ts";
import { flash, offer } from "../notifications.ts";
import { whileWorking } from "../progress.ts";
import { openReport } from "../reports.ts";
import { withoutIcons } from "../text.ts";
import type { NoteComments } from "./comments.ts";
import { conditionOf, noteKinds } from "./shown-note.ts";

type NoteAction = (invocation: Invocation, note: NoteInfo) => unknown;

export function noteCommands(comments: NoteComments): Commands {
  const isOpen = ({ state, thread }: NoteInfo): boolean => state === "open" && thread === undefined;
  return {
    addNote,
    editNote: onNote("Edit Note", isOpen, (invocation, note) => editNote(comments, invocation, note)),
    changeNoteKind: onNote("Change a Note's Kind", isOpen, changeKind),
    attachNote: onNote("Re-attach Note", isOpen, attach),
    resolveNote: onNote("Resolve Note", isOpen, putAway("resolveNote", "resolved")),
    removeNote: onNote("Remove Note", isOpen, putAway("removeNote", "removed")),
    confirmNote: onNote(
      "Confirm Note",
      (note) => isOpen(note) && note.review,
      ({ folder }, { id }) => folder.call("confirmNote", { note: id }),
    ),
    reopenNote: onNote(
      "Reopen Note",
      ({ state, thread }) => state !== "open" && thread === undefined,
      ({ folder }, { id }) => folder.call("reopenNote", { note: id }),
    ),
    adoptNote: (invocation) => {
      const { folder, note, thread } = invocation;
      if (note !== undefined && thread !== undefined) return folder.call("adoptNote", { note, from: thread });
      const adopt: NoteAction = (_, picked) =>
        folder.call("adoptNote", { note: picked.id, from: picked.thread });
      return onNote("Adopt Note", (each) => each.thread !== undefined, adopt)(invocation);
    },
    showNote: onNote("Go to Note", isOpen, (invocation, note) => showNote(comments, invocation, note)),
  };
}

/** Acts on the note that a command was given, or else on one that the person picks among those that fit. */
function onNote(title: string, fits: (note: NoteInfo) => boolean, act: NoteAction): Commands[string] {
  return async (invocation) => {
    const { folder, note: id, thread } = invocation;
    const notes = await folder.call("notes", {
      resolved: true,
      removed: true,
      others: id === undefined || thread !== undefined,
    });
    if (id !== undefined) {
      const given = notes.find((each) => each.id === id && each.thread === thread);
      if (given) return act(invocation, given);
      throw new Failure("not_found", "That note is not on this thread.", "See the Notes view.");
    }
    const choices = notes.filter(fits).map((note) => choiceOf(folder, note));
    if (choices.length === 0) return offer("info", `${title}: there is no note to pick.`);
    const picked = await pick(choices, { title, placeHolder: "Pick a note" });
    return picked && act(invocation, picked);
  };
}

async function addNote({ services }: Invocation): Promise<void> {
  const { folder, document, ...place } = requireCursor(services.folders);
  const target = await folder.call("previewNote", { ...place, unsaved: unsavedText(document) });
  const draft = await askForNote(spotTitle(target));
  if (!draft) return;
  const note = await whileWorking("Adding the note", (signal) =>
    folder.call("addNote", { ...draft, ...place }, signal),
  );
  flash("check", `Note added to ${spotTitle(note)}`);
}

async function showNote(comments: NoteComments, invocation: Invocation, note: NoteInfo): Promise<void> {
  const { folder } = invocation;
  const tip = folder.thread(note.thread)?.tip;
  if (!tip && note.status === "orphaned") return attach(invocation, note);
  await openAt(tip ? capturedUri(folder, tip, note.path) : folder.uriOf(note.path), note.line);
  await comments.expand(note.id);
}

async function editNote(comments: NoteComments, invocation: Invocation, note: NoteInfo): Promise<void> {
  if (note.status === "anchored") await showNote(comments, invocation, note);
  if (comments.setMode(note.id, vscode.CommentMode.Editing)) return;
  await openReport(`Note on ${posix.basename(note.path)}.txt`, [
    `Its code is gone. It was last seen on ${spotTitle(note)}.`,
  ]);
  const { document } = vscode.window.activeTextEditor ?? {};
  if (document) comments.editIn(document, invocation.folder, note);
}

async function changeKind({ folder }: Invocation, { id }: NoteInfo): Promise<void> {
  const choices = Object.entries(noteKinds).map(([kind, { title, meaning, icon }]) => ({
    label: `$(${icon}) ${title}`,
    description: meaning,
    value: kind as NoteInfo["kind"],
  }));
  const kind = await pick(choices, { title: "Change a Note's Kind" });
  if (kind) await folder.call("editNote", { note: id, kind });
}

async function attach({ folder, services }: Invocation, note: NoteInfo): Promise<void> {
  const cursor = cursorIn(services.folders);
  const choices: Choice<Pick<Spot, "path" | "line" | "endLine" | "column">>[] = (note.candidates ?? []).map(
    (spot) => ({
      label: withoutIcons(spotTitle(spot)),
      description: withoutIcons(joined(spot.path, spot.line !== null && `line ${spot.line}`)),
      value: spot,
    }),
  );
  if (cursor?.folder === folder) {
    choices.push({
      label: cursor.endLine === undefined ? "The symbol at the cursor" : "The selected lines",
      description: withoutIcons(`${cursor.path}:${cursor.line}`),
      value: cursor,
    });
  }
  const placeHolder = choices.length > 0 ? "Where does it belong?" : "Put the cursor on its new symbol first";
  const spot = await pick(choices, {
    title: `Attach "${noteTitle(note, 50)}"`,
    placeHolder,
  });
  if (!spot) return;
  await folder.call("attachNote", {
    note: note.id,
    path: spot.path,
    line: spot.line ?? undefined,
    endLine: spot.endLine,
    column: spot.column,
  });
}

function putAway(operation: "resolveNote" | "removeNote", outcome: string): NoteAction {
  return async ({ folder }, { id }) => {
    await folder.call(operation, { note: id });
    offer("info", `The note is ${outcome} on this thread.`, await reversal(folder));
  };
}

function choiceOf(folder: Folder, note: NoteInfo): Choice<NoteInfo> {
  return {
    label: withoutIcons(noteTitle(note)),
    description: withoutIcons(
      joined(note.thread && `on ${folder.titleOf(note.thread)}`, spotTitle(note), conditionOf(note)),
    ),
    iconPath: new vscode.ThemeIcon(noteKinds[note.kind].icon),
    value: note,
  };
}

type NewNote = Pick<NoteInfo, "text" | "kind">;

/** Asks for a new note's text. Buttons beside the title choose its kind. */
function askForNote(target: string): Promise<NewNote | undefined> {
  const box = vscode.window.createInputBox();
  const buttons = Object.entries(noteKinds).map(([name, { title, meaning, icon }]) => ({
    kind: name as NewNote["kind"],
    iconPath: new vscode.ThemeIcon(icon),
    tooltip: `${title}: ${meaning}`,
  }));
  let kind: NewNote["kind"] = "rationale";
  const choose = (chosen: NewNote["kind"]): void => {
    kind = chosen;
    box.title = `Add Note: ${noteKinds[kind].title} on ${target}`;
    box.placeholder = `Say ${noteKinds[kind].meaning}, in Markdown`;
  };
  choose(kind);
  box.prompt =
    "It follows this code, here and on later forks, and the agent reads it before changing the code";
  box.buttons = buttons;
  box.ignoreFocusOut = true;
  box.onDidTriggerButton((pressed) => choose(buttons.find((button) => button === pressed)?.kind ?? kind));
  box.show();
  return new Promise<NewNote | undefined>((resolve) => {
    box.onDidAccept(() => box.value.trim() && resolve({ text: box.value.trim(), kind }));
    box.onDidHide(() => resolve(undefined));
  }).finally(() => box.dispose());
}
