/** The Code History view: the captures that changed a symbol or a file. */
import { posix } from "node:path";
import * as vscode from "vscode";
import { Failure } from "../../server/protocol/errors.ts";
import {
  changeTitle,
  type CodeChange,
  type CommitInfo,
  type Provenance,
  spotTitle,
} from "../../server/protocol/notes.ts";
import { ago, authorName, captureTitle, joined, oneLine } from "../../server/protocol/phrases.ts";
import { registerCommand } from "../commands/register.ts";
import { openDiff, type Side } from "../diffs/open.ts";
import { type Cursor, cursorIn, requireCursor, unsavedText } from "../folders/cursor.ts";
import type { Folder } from "../folders/folder.ts";
import type { Target } from "../folders/selection.ts";
import type { Services } from "../services.ts";
import { clock } from "../text.ts";
import { captureIcon } from "../threads/items.ts";
import { Tree, type TreeSource } from "../tree-view.ts";

export type Section = "line" | "symbol" | "file";

export type HistoryRow = SectionRow | ChangeRow | { type: "message"; id: string; item: vscode.TreeItem };

interface SectionRow {
  type: "section";
  id: string;
  item: vscode.TreeItem;
  children(): HistoryRow[] | Promise<HistoryRow[]>;
}

/** A capture that changed the code, as a target for fork and goto. */
export interface ChangeRow extends Target {
  type: "change";
  id: string;
  item: vscode.TreeItem;
}

/** What a click on a change opens. */
export interface ChangeDiff {
  folder: string;
  title: string;
  before: Side;
  after: Side;
}

/** Where the code at a cursor came from: the line, the symbol around it, and its file, across all threads. */
export class CodeHistoryRows implements TreeSource<HistoryRow> {
  #cursor: Cursor | undefined;
  #asked: Section = "line";

  /** Those above the section that was asked for are folded, so that it is in view. */
  show(cursor: Cursor, section: Section): void {
    this.#cursor = cursor;
    this.#asked = section;
  }

  follow(cursor: Cursor | undefined): void {
    this.#cursor = cursor ?? this.#cursor;
  }

  /** For when the files were replaced, so that the cursor's line means something else. */
  clear(): void {
    this.#cursor = undefined;
  }

  itemOf({ item }: HistoryRow): vscode.TreeItem {
    return item;
  }

  async childrenOf(row?: HistoryRow): Promise<HistoryRow[]> {
    if (row?.type === "section")
      return (await row.children()).map((child) => ({ ...child, id: `${row.id}/${child.id}` }));
    if (row) return [];
    const cursor = this.#cursor;
    if (!cursor?.folder.status?.capture) return [];
    const { folder, path, line, column, document } = cursor;
    const unsaved = unsavedText(document);
    const symbol = await folder.call("symbolHistory", { path, line, column, unsaved }).catch(unlessMissing);
    const file = async (): Promise<CodeChange[]> =>
      (await folder.call("fileHistory", { path }).catch(unlessMissing))?.changes ?? [];
    const asked = this.#asked === "symbol" && !symbol?.subject.symbol ? "file" : this.#asked;
    return [
      sectionRow(asked, "line", `Line ${line}`, () => lineRows(cursor)),
      ...(symbol?.subject.symbol
        ? [sectionRow(asked, "symbol", spotTitle(symbol.subject), () => changeRows(folder, symbol.changes))]
        : []),
      sectionRow(asked, "file", posix.basename(path), async () => changeRows(folder, await file())),
    ];
  }
}

function sectionRow(
  asked: Section,
  name: Section,
  label: string,
  children: SectionRow["children"],
): SectionRow {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const [icon, description] = sections[name];
  const item = {
    label,
    description,
    iconPath: new vscode.ThemeIcon(icon),
    collapsibleState: name === asked || (name === "symbol" && asked === "line") ? Expanded : Collapsed,
  };
  return { type: "section", id: `${asked} ${name}`, item, children };
}

const sections = {
  line: ["question", "why it is here"],
  symbol: ["symbol-method", "symbol history"],
  file: ["file", "file history"],
} as const;

async function lineRows({ folder, path, line, document }: Cursor): Promise<HistoryRow[]> {
  const origin = await folder
    .call("why", { path, line, unsaved: unsavedText(document) })
    .catch(unlessMissing);
  if (origin?.commit) return commitRows(origin.commit);
  const written = origin?.written;
  if (!written) return [message("Not captured yet")];
  const before = { capture: written.capture.parent ?? undefined, path: written.path };
  return [
    changeRow(folder, written, undefined, before, {
      ...before,
      capture: written.capture.id,
      line: written.line,
    }),
    authorRow(folder, written),
  ];
}

function commitRows({ id, author, time, subject }: CommitInfo): HistoryRow[] {
  const icon = (name: string): vscode.ThemeIcon => new vscode.ThemeIcon(name);
  return [
    {
      type: "message",
      id,
      item: { label: subject, description: id.slice(0, 7), iconPath: icon("git-commit") },
    },
    {
      type: "message",
      id: "author",
      item: { label: `By ${author}`, description: ago(time), iconPath: icon("account") },
    },
  ];
}

/** A prompt fills a side bar's width, so its author needs a row. */
function authorRow(folder: Folder, { capture: { author, time, parent }, thread }: Provenance): HistoryRow {
  if (parent === null) return message("Already there when history began");
  const icon = { person: "account", agent: "sparkle", git: "git-commit" }[author.type];
  const item = {
    label: `By ${authorName(author)}`,
    description: joined(ago(time), `on ${folder.titleOf(thread)}`),
    iconPath: new vscode.ThemeIcon(icon),
  };
  return { type: "message", id: "author", item };
}

function changeRows(folder: Folder, changes: CodeChange[]): HistoryRow[] {
  if (changes.length === 0) return [message("No capture changed it")];
  return changes.map((change) => {
    const { capture, before, after } = change;
    const path = after?.path ?? before?.path ?? "";
    const row = changeRow(
      folder,
      change,
      changeTitle(change.change, before),
      { capture: capture.parent ?? undefined, path: before?.path ?? path },
      { capture: capture.id, path, line: after?.line ?? undefined },
    );
    // Restoring from the row of a deletion brings the file back.
    return capture.kind === "auto" && !after ? { ...row, capture: capture.parent ?? undefined } : row;
  });
}

function changeRow(
  folder: Folder,
  source: Provenance,
  what: string | undefined,
  before: Side,
  after: Side,
): ChangeRow {
  const { capture, thread, prompt } = source;
  const title =
    capture.kind === "auto" ? `Saved at ${clock(capture.time)}` : oneLine(prompt ?? captureTitle(capture));
  const how =
    capture.kind === "auto"
      ? [what]
      : capture.parent === null
        ? ["already there"]
        : [what, `on ${folder.titleOf(thread)}`, authorName(capture.author)];
  const description = joined(...how, ago(capture.time));
  const diff: ChangeDiff = { folder: folder.id, title, before, after };
  return {
    type: "change",
    id: `${folder.id}/${capture.id}/${after.path}:${after.line}/${thread}`,
    folder: folder.id,
    thread: folder.thread(thread)?.id,
    // The row reads as its turn, so its actions take that.
    capture: source.turnEnd ?? capture.id,
    path: capture.kind === "auto" ? after.path : undefined,
    item: {
      label: title,
      description,
      tooltip: `${prompt ?? title}\n\n${description}`,
      accessibilityInformation: { label: `${title}, ${description}` },
      iconPath: captureIcon(prompt ? { ...capture, kind: "turn" } : capture),
      contextValue: capture.kind === "auto" ? "version" : "capture changed",
      command: { title: "Open Changes", command: "forkpoint.openCodeChange", arguments: [diff] },
    },
  };
}

function message(label: string): HistoryRow {
  return { type: "message", id: label, item: { label } };
}

/** A line outside any symbol, or a file that no capture holds, simply has no history. */
function unlessMissing(error: unknown): undefined {
  if (error instanceof Failure && (error.code === "not_found" || error.code === "invalid_argument"))
    return undefined;
  throw error;
}

/** How long the cursor rests before the view follows it. */
const CURSOR_PAUSE_MS = 400;

/** The Code History view. While it is open it follows the cursor; while it is closed it costs nothing. */
export function registerCodeHistory(services: Services): vscode.Disposable[] {
  const { folders, selection } = services;
  const rows = new CodeHistoryRows();
  const tree = new Tree("codeHistory", rows);

  let pause: NodeJS.Timeout | undefined;
  const follow = (): void => {
    clearTimeout(pause);
    if (!tree.view.visible) return;
    pause = setTimeout(() => {
      rows.follow(cursorIn(folders));
      tree.refresh();
    }, CURSOR_PAUSE_MS);
  };
  const open = async (section: Section): Promise<void> => {
    rows.show(requireCursor(folders), section);
    tree.refresh();
    await vscode.commands.executeCommand("forkpoint.codeHistory.focus");
  };

  return [
    tree,
    new vscode.Disposable(() => clearTimeout(pause)),
    tree.view.onDidChangeVisibility(follow),
    folders.onDidChange(follow),
    folders.onDidMove(() => {
      rows.clear();
      tree.refresh();
    }),
    // A diff that was opened from the view leaves the view as it is.
    vscode.window.onDidChangeActiveTextEditor((editor) => editor?.document.uri.scheme === "file" && follow()),
    vscode.window.onDidChangeTextEditorSelection(
      ({ textEditor }) => textEditor.document.uri.scheme === "file" && follow(),
    ),
    tree.onDidSelect((row) => row.type === "change" && selection.set(row)),
    registerCommand(services, "why", () => open("line")),
    registerCommand(services, "symbolHistory", () => open("symbol")),
    registerCommand(services, "fileHistory", () => open("file")),
    registerCommand(services, "openCodeChange", async ({ folder: id, title, before, after }: ChangeDiff) => {
      const folder = folders.get(id);
      if (folder) await openDiff(folder, title, before, after);
    }),
  ];
}
