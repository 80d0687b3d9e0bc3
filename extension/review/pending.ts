import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import * as vscode from "vscode";
import type { HunkInfo, Review } from "../../server/protocol/operations/review.ts";
import { coalesced } from "../coalesced.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import { capturedPath } from "../folders/paths.ts";

/** A running turn changes history many times a second. */
const REST_MS = 150;
const TYPING_PAUSE_MS = 80;
const nothing: Review = { hunks: [], turns: {} };

/** Serves files without their pending hunks. With this fragment it is the empty text that stands for a deleted file. */
export const ORIGINAL_SCHEME = "forkpoint-original";
export const DELETED = "deleted";

/** A file of the workspace that is open in an editor. */
export interface OpenFile {
  folder: Folder;
  path: string;
}

/** What the hosts last said is pending: a list for each folder, and the text of the hunks in files that are shown. */
export class PendingHunks implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly #listChanged = new vscode.EventEmitter<void>();
  /** Also at each pause in typing. */
  readonly onDidChange = this.#changed.event;
  readonly onDidChangeList = this.#listChanged.event;
  readonly #lists = new WeakMap<Folder, Review>();
  #inDocuments = new WeakMap<vscode.TextDocument, { version: number; review: Promise<Review> }>();
  #typing: NodeJS.Timeout | undefined;
  readonly #subscriptions: vscode.Disposable;
  readonly #refreshSoon = coalesced(async () => {
    await this.refresh();
    await sleep(REST_MS);
  });

  /** Resolves once the lists are at least as new as the call. */
  readonly refresh = coalesced(() => this.#read());

  constructor(private readonly folders: Folders) {
    const refreshSoon = (): void => void this.#refreshSoon();
    this.#subscriptions = vscode.Disposable.from(
      folders.onDidChange(refreshSoon),
      vscode.workspace.onDidSaveTextDocument(refreshSoon),
      vscode.workspace.onDidRenameFiles(refreshSoon),
      vscode.workspace.onDidDeleteFiles(refreshSoon),
      // A commit that was made in another program tells no one.
      vscode.window.onDidChangeWindowState(({ focused }) => focused && refreshSoon()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (!this.hasHunks(this.fileOf(document.uri))) return;
        clearTimeout(this.#typing);
        this.#typing = setTimeout(() => {
          this.#changed.fire();
          if (!document.isDirty) refreshSoon();
        }, TYPING_PAUSE_MS);
      }),
      this.#changed,
      this.#listChanged,
    );
  }

  /** Without the hunks' text, and as the saved files have them. */
  of(folder: Folder | undefined): Review {
    return (folder && this.#lists.get(folder)) ?? nothing;
  }

  fileOf(uri: vscode.Uri): OpenFile | undefined {
    const deletedIn =
      uri.scheme === ORIGINAL_SCHEME && uri.fragment === DELETED && this.folders.get(uri.query);
    if (deletedIn) return { folder: deletedIn, path: uri.path.slice(1) };
    const folder = this.folders.holding(uri);
    const path = folder && capturedPath(folder.uri.fsPath, uri.fsPath);
    return folder && path !== undefined ? { folder, path } : undefined;
  }

  /** The hunks at the lines that the document has now, saved or not. */
  in(document: vscode.TextDocument): Promise<Review> {
    const file = this.fileOf(document.uri);
    if (!file || !this.hasHunks(file)) return Promise.resolve(nothing);
    const known = this.#inDocuments.get(document);
    if (known?.version === document.version) return known.review;
    const review = readDocument(file, document).catch(() => nothing);
    this.#inDocuments.set(document, { version: document.version, review });
    return review;
  }

  dispose(): void {
    clearTimeout(this.#typing);
    this.#subscriptions.dispose();
  }

  hasHunks(file: OpenFile | undefined): boolean {
    return this.of(file?.folder).hunks.some(({ path }) => path === file?.path);
  }

  async #read(): Promise<void> {
    let isNews = false;
    for (const folder of this.folders.all) {
      // A call would make the store.
      const list = folder.status
        ? await folder.call("review", { brief: true }).catch(() => nothing)
        : nothing;
      isNews ||= !isDeepStrictEqual(list, this.of(folder));
      this.#lists.set(folder, list);
    }
    if (!isNews) return;
    this.#inDocuments = new WeakMap();
    this.#changed.fire();
    this.#listChanged.fire();
  }
}

/** Larger text has no hunks of lines. */
const MAX_CHARACTERS = 2 * 1024 * 1024;

async function readDocument({ folder, path }: OpenFile, document: vscode.TextDocument): Promise<Review> {
  const text = document.isDirty ? document.getText() : undefined;
  const bytes =
    text !== undefined &&
    text.length <= MAX_CHARACTERS &&
    (await vscode.workspace.encode(text, { encoding: document.encoding }));
  return folder.call("review", {
    paths: [path],
    unsaved: bytes ? Buffer.from(bytes).toString("base64") : undefined,
  });
}

/** The lines that a hunk is shown on. One that only removed lines is on the line after them. */
export function rangeOf({ line, lines }: HunkInfo, document: vscode.TextDocument): vscode.Range {
  const last = Math.min(line - 1 + Math.max(0, lines.added - 1), document.lineCount - 1);
  return new vscode.Range(Math.min(line - 1, last), 0, last, document.lineAt(last).text.length);
}
