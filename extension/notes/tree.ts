import { posix } from "node:path";
import * as vscode from "vscode";
import { type NoteInfo, spotTitle } from "../../server/protocol/notes.ts";
import { authorName, joined, noteTitle } from "../../server/protocol/phrases.ts";
import { capturedUri } from "../diffs/captured-files.ts";
import type { Folder } from "../folders/folder.ts";
import type { Folders } from "../folders/folders.ts";
import type { TreeSource } from "../tree-view.ts";
import { conditionOf, flagsOf, noteKinds, originOf } from "./shown-note.ts";

const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;

/** With more notes than this, files start out folded. */
const MANY_NOTES = 50;

/** A row of the Notes view. A note's row is a target for its commands. */
export interface NoteRow {
  id: string;
  item: vscode.TreeItem;
  children?(): NoteRow[] | Promise<NoteRow[]>;
  folder?: string;
  note?: string;
  /** Whose version it is, on another thread's note. */
  thread?: string;
}

/** The active folder's notes by file, below those that need a person's attention. */
export class NoteRows implements TreeSource<NoteRow> {
  /** Also resolved notes, and those of other threads. */
  showsAll = false;

  constructor(private readonly folders: Folders) {}

  itemOf({ item }: NoteRow): vscode.TreeItem {
    return item;
  }

  async childrenOf(row?: NoteRow): Promise<NoteRow[]> {
    if (row) return row.children?.() ?? [];
    const folder = this.folders.active;
    if (!folder?.status?.capture) return [];
    return groups(folder, await folder.call("notes", { others: this.showsAll, resolved: this.showsAll }));
  }
}

function groups(folder: Folder, notes: NoteInfo[]): NoteRow[] {
  const attention: NoteInfo[] = [];
  const elsewhere: NoteInfo[] = [];
  const resolved: NoteInfo[] = [];
  const files = new Map<string, NoteInfo[]>();
  for (const note of notes) {
    if (note.thread !== undefined) elsewhere.push(note);
    else if (note.state !== "open") resolved.push(note);
    else if (note.review || note.status === "orphaned") attention.push(note);
    else if (!files.get(note.path)?.push(note)) files.set(note.path, [note]);
  }
  const group = (id: string, item: vscode.TreeItem, members: NoteInfo[]): NoteRow[] =>
    members.length > 0 ? [{ id, item, children: () => members.map((note) => noteRow(folder, note)) }] : [];
  const named = (label: string, icon: string, members: NoteInfo[]): NoteRow[] => {
    const iconPath = new vscode.ThemeIcon(icon);
    return group(
      label,
      { label, description: `${members.length}`, iconPath, collapsibleState: Expanded },
      members,
    );
  };
  const collapsibleState = notes.length > MANY_NOTES ? Collapsed : Expanded;
  return [
    ...named("Needs attention", "warning", attention),
    ...[...files].flatMap(([path, members]) =>
      group(`file ${path}`, fileItem(folder, path, collapsibleState), members),
    ),
    ...named("On other threads", "git-branch", elsewhere),
    ...named("Resolved", "check", resolved),
  ];
}

function fileItem(
  folder: Folder,
  path: string,
  collapsibleState: vscode.TreeItemCollapsibleState,
): vscode.TreeItem {
  const directory = posix.dirname(path);
  return {
    label: posix.basename(path),
    description: directory === "." ? undefined : directory,
    resourceUri: folder.uriOf(path),
    iconPath: vscode.ThemeIcon.File,
    collapsibleState,
  };
}

function noteRow(folder: Folder, note: NoteInfo): NoteRow {
  const target = { folder: folder.id, note: note.id, thread: note.thread };
  const id = `note ${note.id} ${note.thread ?? ""}`;
  const kind = noteKinds[note.kind];
  const description = joined(
    note.thread && `on ${folder.titleOf(note.thread)}`,
    spotTitle(note),
    conditionOf(note),
  );
  return {
    ...target,
    id,
    item: {
      label: noteTitle(note),
      description,
      tooltip: `${note.text}\n\n${joined(kind.title, conditionOf(note), authorName(note.author), originOf(folder, note))}`,
      accessibilityInformation: {
        label: `${kind.title}: ${noteTitle(note)}, ${description}`,
      },
      iconPath: new vscode.ThemeIcon(note.status === "orphaned" ? "question" : kind.icon),
      contextValue: flagsOf(note),
      collapsibleState: folder.threads.length > 1 ? Collapsed : undefined,
      command: { title: "Show Note", command: "forkpoint.showNote", arguments: [target] },
    },
    children: () => threadRows(folder, id, note),
  };
}

/** Where one note sits on each thread that has it. */
async function threadRows(folder: Folder, parentId: string, shown: NoteInfo): Promise<NoteRow[]> {
  const { threads } = await folder.call("showNote", { note: shown.id });
  return threads.map(({ id, name, current, status, tip, note }) => {
    const start = new vscode.Position((note.line ?? 1) - 1, 0);
    const differs = !current && note.revision !== shown.revision && note.state !== "removed";
    const uri =
      current && !folder.status?.visiting ? folder.uriOf(note.path) : capturedUri(folder, tip, note.path);
    const place = note.line === null ? note.path : `${note.path}:${note.line}`;
    const description = joined(
      status === "abandoned" && status,
      differs && `reads "${noteTitle(note, 40)}"`,
      note.symbol && spotTitle(note),
      place,
      conditionOf(note),
    );
    return {
      id: `${parentId} on ${name}`,
      folder: folder.id,
      note: shown.id,
      thread: id,
      item: {
        contextValue: differs ? "note elsewhere" : undefined,
        label: folder.titleOf(id),
        description,
        accessibilityInformation: { label: `On ${folder.titleOf(id)}: ${description}` },
        tooltip: note.text,
        iconPath: new vscode.ThemeIcon(current ? "target" : "git-branch"),
        command: {
          title: "Open",
          command: "vscode.open",
          arguments: [uri, { selection: new vscode.Range(start, start) }],
        },
      },
    };
  });
}
