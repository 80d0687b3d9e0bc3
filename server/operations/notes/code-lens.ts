import type { CodeLens } from "vscode-languageserver-protocol";
import type { NoteInfo } from "../../protocol/notes.ts";
import { clipped, withoutMarks } from "../../protocol/phrases.ts";

const TITLE_LENGTH = 80;

/** One lens above the symbol of each note that `fileNotes` lists as anchored. */
export function codeLensesOf(notes: NoteInfo[]): CodeLens[] {
  return notes
    .filter(({ status }) => status === "anchored")
    .map((note) => {
      const position = { line: (note.line ?? 1) - 1, character: (note.column ?? 1) - 1 };
      const command = { title: titleOf(note), command: "forkpoint.showNote", arguments: [note.id] };
      return { range: { start: position, end: position }, command };
    });
}

function titleOf({ kind, text, review }: NoteInfo): string {
  const [firstLine = ""] = withoutMarks(text)
    .trim()
    .split(/[\r\n]/, 1);
  const summary = clipped(firstLine, TITLE_LENGTH);
  // VS Code would draw `$(name)` as an icon.
  return `${kind}${review ? " (review)" : ""}: ${summary.replaceAll("$(", "\\$(")}`;
}
