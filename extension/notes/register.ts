import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import { registerCommand, registerCommands, setContext } from "../commands/register.ts";
import type { Services } from "../services.ts";
import { Tree } from "../tree-view.ts";
import { noteCommands } from "./commands.ts";
import { NoteComments } from "./comments.ts";
import type { NoteComment } from "./shown-note.ts";
import { NoteRows } from "./tree.ts";

/** Notes beside the code, the Notes view, and their commands. The host serves their CodeLens. */
export function registerNotes(services: Services): vscode.Disposable[] {
  const { folders } = services;
  const comments = new NoteComments(services);
  const rows = new NoteRows(folders);
  const tree = new Tree("notes", rows);

  const showAll = (shown: boolean): void => {
    setContext("showsAllNotes", (rows.showsAll = shown));
    tree.refresh();
  };
  const stopEditing = async ({ note }: NoteComment): Promise<void> => {
    comments.setMode(note, vscode.CommentMode.Preview);
    await comments.refresh();
    await vscode.commands.executeCommand("workbench.action.focusActiveEditorGroup");
  };
  const save = async (comment: NoteComment): Promise<void> => {
    const text = typeof comment.body === "string" ? comment.body : comment.body.value;
    try {
      if (text.trim() === "")
        throw new Failure(
          "invalid_argument",
          "A note needs some text.",
          "Type some, or cancel and remove the note.",
        );
      await folders.get(comment.folder)?.call("editNote", { note: comment.note, text });
    } catch (error) {
      comments.editAgain(comment, text);
      throw error;
    }
    await stopEditing(comment);
  };

  return [
    comments,
    tree,
    folders.onDidChange(() => tree.refresh()),
    vscode.workspace.onDidSaveTextDocument(() => tree.refresh()),
    registerCommand(services, "showAllNotes", () => showAll(true)),
    registerCommand(services, "showOpenNotes", () => showAll(false)),
    registerCommand(services, "saveNoteEdit", save),
    registerCommand(services, "cancelNoteEdit", stopEditing),
    ...registerCommands(services, noteCommands(comments)),
  ];
}
