import { existsSync } from "node:fs";
import * as vscode from "vscode";
import type { Folder } from "../folders/folder.ts";
import type { Services } from "../services.ts";
import { setting } from "../settings.ts";
import { allTabs, fileOf } from "../tabs.ts";

interface OpenEditor {
  path: string;
  column: vscode.ViewColumn;
  active: boolean;
}

/** The editors of threads that were left longer ago than this many are forgotten. */
const REMEMBERED_THREADS = 100;

/** Going to a thread brings back the editors that were open on it. Unsaved and pinned ones always stay. */
export function restoreEditorsPerThread({ context, folders, log }: Services): vscode.Disposable {
  let queue: Promise<unknown> = Promise.resolve();
  return folders.onDidMove(({ folder, from }) => {
    const to = folder.status?.threadId;
    if (to === undefined || !setting("restoreEditors")) return;
    queue = queue
      .then(() => show(folder, to === from ? undefined : swap(context.workspaceState, folder, from, to)))
      .catch((error: unknown) => log.warn("The thread's editors could not be restored.", error));
  });
}

/** Remembers the editors of the thread that was left, and gives those of the one arrived at. */
function swap(state: vscode.Memento, folder: Folder, from: string, to: string): OpenEditor[] | undefined {
  const key = `editors ${folder.id}`;
  const others = state.get<[string, OpenEditor[]][]>(key, []).filter(([thread]) => thread !== from);
  const open = tabsOf(folder).map(({ tab, path }) => ({
    path,
    column: tab.group.viewColumn,
    active: tab.isActive,
  }));
  void state.update(key, [[from, open], ...others].slice(0, REMEMBERED_THREADS));
  return new Map(others).get(to);
}

/** Without editors to bring back, it only closes those whose files are gone. */
async function show(folder: Folder, editors: OpenEditor[] | undefined): Promise<void> {
  const exists = (path: string): boolean => existsSync(folder.uriOf(path).fsPath);
  const wanted = editors?.filter(({ path }) => exists(path));
  const isWanted = (path: string, { group }: vscode.Tab): boolean =>
    wanted ? wanted.some((each) => each.path === path && each.column === group.viewColumn) : exists(path);

  // Opening comes first, so that no editor group closes for being empty.
  for (const column of new Set(wanted?.map((each) => each.column))) {
    await openGroup(folder, column, wanted?.filter((each) => each.column === column) ?? []);
  }
  const unwanted = tabsOf(folder).filter(
    ({ tab, path }) => !tab.isDirty && !tab.isPinned && !isWanted(path, tab),
  );
  await vscode.window.tabGroups.close(
    unwanted.map(({ tab }) => tab),
    true,
  );
}

async function openGroup(
  folder: Folder,
  viewColumn: vscode.ViewColumn,
  editors: OpenEditor[],
): Promise<void> {
  const front = vscode.window.tabGroups.all.find((group) => group.viewColumn === viewColumn)?.activeTab;
  // A graph, a comparison or a diff that the person went from stays in front.
  const keepsFront = front !== undefined && fileOf(front) === undefined;
  const open = async ({ path }: OpenEditor, background: boolean): Promise<void> => {
    const isOpen = tabsOf(folder).some(
      (each) => each.path === path && each.tab.group.viewColumn === viewColumn,
    );
    if (isOpen && background) return;
    const options = { viewColumn, preview: false, preserveFocus: true, background };
    await vscode.commands.executeCommand("vscode.open", folder.uriOf(path), options);
  };
  // A new tab lands just to the right of the one in front.
  const [first] = editors;
  if (first && !keepsFront) await open(first, false);
  for (const editor of editors.toReversed()) await open(editor, true);
  const active = editors.find((editor) => editor.active);
  if (active && active !== first && !keepsFront) await open(active, false);
}

function tabsOf(folder: Folder): { tab: vscode.Tab; path: string }[] {
  return allTabs().flatMap((tab) => {
    const uri = fileOf(tab);
    const path = uri && folder.pathOf(uri);
    return path === undefined ? [] : [{ tab, path }];
  });
}
