import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import { foundBy, type NoteInfo, spotTitle } from "../../server/protocol/notes.ts";
import { authorName, joined } from "../../server/protocol/phrases.ts";
import type { Folder } from "../folders/folder.ts";

/** A note as a comment. The editor hands it to the commands of its menu, for which it is a target. */
export interface NoteComment extends vscode.Comment {
  folder: string;
  note: string;
}

/**
 * One note beside its code. It is replaced when it is out of date, and never updated unasked, since each update
 * of a comment that was once clicked takes the keyboard.
 */
export class ShownNote implements vscode.Disposable {
  readonly #thread: vscode.CommentThread;
  readonly #comment: NoteComment;
  /** The line of its mark, from 0. The editor moves a mark with its text, and does not say where to. */
  #line: number | undefined;

  constructor(
    controller: vscode.CommentController,
    readonly document: vscode.TextDocument,
    readonly folder: Folder,
    readonly info: NoteInfo,
  ) {
    const { label, author, origin, time, flags } = looksOf(folder, info);
    this.#comment = {
      folder: folder.id,
      note: info.id,
      body: markdownOf(info),
      mode: vscode.CommentMode.Preview,
      author: { name: author },
      label: origin,
      timestamp: new Date(time),
      contextValue: flags,
    };
    this.#line = Math.min(lineOf(info), document.lineCount - 1);
    const range = new vscode.Range(this.#line, 0, this.#line, 0);
    this.#thread = controller.createCommentThread(document.uri, range, [this.#comment]);
    this.#thread.canReply = false;
    this.#thread.label = label;
  }

  get isOpen(): boolean {
    return this.#thread.collapsibleState === vscode.CommentThreadCollapsibleState.Expanded;
  }

  get isBeingEdited(): boolean {
    return this.#comment.mode === vscode.CommentMode.Editing;
  }

  /** Whether it reads like this version of the note, and sits on its line. */
  shows(info: NoteInfo): boolean {
    return (
      this.#line === lineOf(info) &&
      isDeepStrictEqual(looksOf(this.folder, this.info), looksOf(this.folder, info))
    );
  }

  follow({ range: { start, end }, text }: vscode.TextDocumentContentChangeEvent): void {
    const added = text.split("\n").length - 1;
    const isWithinLine = added === 0 && start.line === end.line;
    if (this.#line === undefined || start.line > this.#line || isWithinLine) return;
    this.#line = end.line < this.#line ? this.#line + added - (end.line - start.line) : undefined;
  }

  open(): void {
    this.#thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  }

  /** Turns it into a text box, or back. */
  setMode(mode: vscode.CommentMode, text = this.info.text): void {
    const body = mode === vscode.CommentMode.Editing ? text : markdownOf(this.info);
    this.#thread.comments = [Object.assign(this.#comment, { mode, body })];
  }

  dispose(): void {
    this.#thread.dispose();
  }
}

function lineOf({ line }: NoteInfo): number {
  return (line ?? 1) - 1;
}

function looksOf(
  folder: Folder,
  info: NoteInfo,
): Record<"label" | "text" | "author" | "origin" | "flags", string> & { time: number } {
  return {
    label: joined(`${noteKinds[info.kind].title} on ${spotTitle(info)}`, conditionOf(info)),
    text: info.text,
    author: authorName(info.author),
    origin: originOf(folder, info),
    flags: flagsOf(info),
    time: info.time,
  };
}

export const noteKinds: Record<NoteInfo["kind"], { title: string; meaning: string; icon: string }> = {
  rationale: { title: "Rationale", meaning: "why the code is as it is", icon: "lightbulb" },
  constraint: { title: "Constraint", meaning: "what must stay true", icon: "law" },
  todo: { title: "To-do", meaning: "what is left to do", icon: "checklist" },
};

/** A note's Markdown. It is untrusted, so it runs no command and holds no HTML; nor does it load images. */
export function markdownOf({ text }: NoteInfo): vscode.MarkdownString {
  return new vscode.MarkdownString(text.replaceAll("![", "!\u200b["));
}

/** What a person should know of a note's state, beyond its text. */
export function conditionOf({ status, state, review, extracted }: NoteInfo): string {
  return joined(
    state !== "open" && state,
    status === "orphaned" && "orphaned",
    review && "check that it still applies",
    !!extracted?.length && `extracted: ${extracted.join(", ")}`,
  );
}

export function originOf(folder: Folder, { origin, status, found }: NoteInfo): string {
  return joined(
    `written on ${folder.titleOf(origin)}`,
    status === "anchored" && found !== "author" && foundBy[found],
  );
}

/** For the `when` clauses of menus. */
export function flagsOf({ state, status, review, thread }: NoteInfo): string {
  return thread === undefined ? `note ${state} ${status}${review ? " review" : ""}` : "note elsewhere";
}
