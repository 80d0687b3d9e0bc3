import * as vscode from "vscode";
import type { NoteInfo } from "../../server/protocol/notes.ts";
import { coalesced } from "../coalesced.ts";
import { unsavedText } from "../folders/cursor.ts";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";
import { type NoteComment, ShownNote } from "./shown-note.ts";

/** How long typing pauses before notes are anchored again. Until then the editor moves them with their lines. */
const TYPING_PAUSE_MS = 400;

/** Shows the notes of the visible files through the Comments API. */
export class NoteComments implements vscode.Disposable {
  readonly refresh = coalesced(() => this.#read());

  readonly #controller = vscode.comments.createCommentController("forkpoint", "Forkpoint Notes");
  /** By document URI, then by note. */
  readonly #shown = new Map<string, Map<string, ShownNote>>();
  readonly #subscriptions: vscode.Disposable[];
  #pause: NodeJS.Timeout | undefined;

  constructor(private readonly services: Services) {
    this.#subscriptions = [
      this.#controller,
      services.folders.onDidChange(() => void this.refresh()),
      vscode.window.onDidChangeVisibleTextEditors(() => void this.refresh()),
      vscode.workspace.onDidChangeTextDocument((change) => this.#afterTyping(change)),
    ];
  }

  async expand(note: string): Promise<void> {
    await this.refresh();
    this.#find(note)?.open();
  }

  /** Turns a note that is shown into a text box, or back. False if it is not shown. */
  setMode(note: string, mode: vscode.CommentMode): boolean {
    const shown = this.#find(note);
    shown?.setMode(mode);
    if (mode === vscode.CommentMode.Preview && shown?.info.status === "orphaned") {
      shown.dispose();
      for (const notes of this.#shown.values()) notes.delete(note);
    }
    return shown !== undefined;
  }

  /** Opens a new text box, as for an orphan, which has no code to be edited beside. */
  editIn(document: vscode.TextDocument, folder: Folder, info: NoteInfo, text?: string): void {
    const notes = this.#shown.get(document.uri.toString()) ?? new Map<string, ShownNote>();
    notes.get(info.id)?.dispose();
    const shown = new ShownNote(this.#controller, document, folder, info);
    this.#shown.set(document.uri.toString(), notes.set(info.id, shown));
    shown.open();
    shown.setMode(vscode.CommentMode.Editing, text);
  }

  /** Save closes the text box behind the comment's back, so setting its mode again would change nothing. */
  editAgain({ note }: NoteComment, text: string): void {
    const shown = this.#find(note);
    if (shown) this.editIn(shown.document, shown.folder, shown.info, text);
  }

  dispose(): void {
    clearTimeout(this.#pause);
    for (const subscription of this.#subscriptions) subscription.dispose();
  }

  #find(note: string): ShownNote | undefined {
    return [...this.#shown.values()].find((notes) => notes.has(note))?.get(note);
  }

  #afterTyping({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    const notes = this.#shown.get(document.uri.toString());
    if (!notes) return;
    for (const change of contentChanges) for (const shown of notes.values()) shown.follow(change);
    clearTimeout(this.#pause);
    this.#pause = setTimeout(() => void this.refresh(), TYPING_PAUSE_MS);
  }

  async #read(): Promise<void> {
    const documents = new Map(
      vscode.window.visibleTextEditors.map(({ document }) => [document.uri.toString(), document]),
    );
    for (const [uri, notes] of this.#shown) {
      if (documents.has(uri) || [...notes.values()].some(({ isBeingEdited }) => isBeingEdited)) continue;
      for (const shown of notes.values()) shown.dispose();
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
      if (document.version === version) this.#show(folder, document, notes);
      else void this.refresh();
    } catch (error) {
      log.warn(`The notes of ${path} could not be read.`, error);
    }
  }

  #show(folder: Folder, document: vscode.TextDocument, notes: NoteInfo[]): void {
    const before = this.#shown.get(document.uri.toString());
    // A file that has had notes stays listed, so that one orphaned by half-typed code comes back.
    if (!before && notes.length === 0) return;
    const now = new Map<string, ShownNote>();
    for (const info of notes.filter(({ status }) => status === "anchored")) {
      const old = before?.get(info.id);
      const stays = old && (old.isBeingEdited || old.shows(info));
      const shown = stays ? old : new ShownNote(this.#controller, document, folder, info);
      if (!stays && old?.isOpen) shown.open();
      now.set(info.id, shown);
    }
    for (const [id, old] of before ?? []) if (now.get(id) !== old) old.dispose();
    this.#shown.set(document.uri.toString(), now);
  }
}
