import * as vscode from "vscode";
import { type NoteInfo, spotTitle } from "../../server/protocol/notes.ts";
import { authorName, joined } from "../../server/protocol/phrases.ts";
import { coalesced } from "../folders/coalesced.ts";
import { unsavedText } from "../folders/cursor.ts";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";
import { conditionOf, flagsOf, markdownOf, noteKinds, originOf } from "./wording.ts";

/** A note as a comment. The editor hands it to the commands of its menu, for which it is a target. */
export interface NoteComment extends vscode.Comment {
  folder: string;
  note: string;
}

interface Shown {
  thread: vscode.CommentThread;
  comment: NoteComment;
  info: NoteInfo;
}

/** How long typing pauses before notes are anchored again. Until then the editor moves them with their lines. */
const TYPING_PAUSE_MS = 400;

/** Shows the notes of the visible files through the Comments API. */
export class NoteComments implements vscode.Disposable {
  readonly refresh = coalesced(() => this.#read());

  readonly #controller = vscode.comments.createCommentController("forkpoint", "Forkpoint Notes");
  /** By document URI, then by note. */
  readonly #shown = new Map<string, Map<string, Shown>>();
  readonly #subscriptions: vscode.Disposable[];
  #pause: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {
    this.#subscriptions = [
      this.#controller,
      services.folders.onDidChange(() => void this.refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => void this.refresh()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => this.#afterTyping(document)),
    ];
  }

  async expand(note: string): Promise<void> {
    await this.refresh();
    const shown = this.#find(note);
    if (shown) shown.thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  }

  /** Turns a note that is shown into a text box, or back. False if it is not shown. */
  setMode(note: string, mode: vscode.CommentMode): boolean {
    const shown = this.#find(note);
    if (!shown) return false;
    const body = mode === vscode.CommentMode.Editing ? shown.info.text : markdownOf(shown.info);
    shown.thread.comments = [Object.assign(shown.comment, { mode, body })];
    return true;
  }

  dispose(): void {
    clearTimeout(this.#pause);
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  #find(note: string): Shown | undefined {
    return [...this.#shown.values()].find((notes) => notes.has(note))?.get(note);
  }

  #afterTyping({ uri }: vscode.TextDocument): void {
    if (!this.#shown.has(uri.toString())) return;
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => void this.refresh(), TYPING_PAUSE_MS);
  }

  async #read(): Promise<void> {
    const documents = new Map(
      vscode.window.visibleTextEditors.map(({ document }) => [document.uri.toString(), document]),
    );
    for (const [uri, notes] of this.#shown) {
      if (documents.has(uri) || [...notes.values()].some(isBeingEdited)) continue;
      for (const { thread } of notes.values()) thread.dispose();
      this.#shown.delete(uri);
    }
    await Promise.all([...documents.values()].map((document) => this.#readDocument(document)));
  }

  async #readDocument(document: vscode.TextDocument): Promise<void> {
    const { folders, log } = this.services;
    const folder = folders.holding(document.uri);
    const path = folder?.pathOf(document.uri);
    if (!folder?.status?.capture || path === undefined) return;
    const { version } = document;
    try {
      const notes = await folder.call("fileNotes", { path, unsaved: unsavedText(document) });
      // An answer about older text would put the notes on the wrong lines.
      if (document.version === version) this.#show(folder, document.uri, notes);
      else void this.refresh();
    } catch (error) {
      log.warn(`The notes of ${path} could not be read.`, error);
    }
  }

  #show(folder: Folder, uri: vscode.Uri, notes: NoteInfo[]): void {
    const before = this.#shown.get(uri.toString());
    // A file that has had notes stays listed, so that one orphaned by half-typed code comes back.
    if (!before && notes.length === 0) return;
    const now = new Map<string, Shown>();
    for (const info of notes.filter(({ status }) => status === "anchored")) {
      now.set(info.id, this.#place(folder, uri, info, before?.get(info.id)));
    }
    for (const [id, { thread }] of before ?? []) if (!now.has(id)) thread.dispose();
    this.#shown.set(uri.toString(), now);
  }

  #place(folder: Folder, uri: vscode.Uri, info: NoteInfo, before: Shown | undefined): Shown {
    const line = (info.line ?? 1) - 1;
    const range = new vscode.Range(line, 0, line, 0);
    const thread = before?.thread ?? this.#controller.createCommentThread(uri, range, []);
    // The editor moves a mark with its text and does not say so, and it skips a range that seems unchanged.
    thread.range = undefined;
    thread.range = range;
    thread.canReply = false;
    thread.label = joined(`${noteKinds[info.kind].title} on ${spotTitle(info)}`, conditionOf(info));
    if (before && isBeingEdited(before)) return { ...before, info };

    const comment: NoteComment = Object.assign(before?.comment ?? {}, {
      folder: folder.id,
      note: info.id,
      body: markdownOf(info),
      mode: vscode.CommentMode.Preview,
      author: { name: authorName(info.author) },
      label: originOf(info),
      timestamp: new Date(info.time),
      contextValue: flagsOf(info),
    });
    thread.comments = [comment];
    return { thread, comment, info };
  }
}

function isBeingEdited({ comment }: Shown): boolean {
  return comment.mode === vscode.CommentMode.Editing;
}
