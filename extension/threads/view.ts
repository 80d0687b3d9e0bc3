import * as vscode from "vscode";
import { ago } from "../../server/protocol/phrases.ts";
import { type Invocation, registerCommand, registerCommands, setContext } from "../commands/register.ts";
import { explain } from "../errors.ts";
import type { Folders } from "../folders/folders.ts";
import type { Services } from "../services.ts";
import { onDidChangeSettings } from "../settings.ts";
import { plain } from "../text.ts";
import { ThreadsTree } from "./tree.ts";

/** The Threads view, and the commands that change what it shows. */
export function registerThreadsView(services: Services): vscode.Disposable[] {
  const { folders, selection } = services;
  const tree = new ThreadsTree(folders);
  const view = vscode.window.createTreeView("forkpoint.threads", { treeDataProvider: tree });

  let shown: string | undefined;
  const update = (): void => {
    // Most changes are messages of a running turn, which the tree does not show.
    const now = fingerprintOf(folders);
    if (now === shown) return;
    shown = now;
    const problem = folders.all.length === 1 ? folders.active?.problem : undefined;
    const running = folders.all.reduce((sum, { status }) => sum + (status?.running.length ?? 0), 0);
    view.message = problem && plain(explain(problem));
    view.badge = running > 0 ? { value: running, tooltip: `${running} running` } : undefined;
    setContext("state", stateOf(folders));
    tree.refresh();
  };
  const showAbandoned = (shows: boolean): void => {
    setContext("showsAbandoned", (tree.showsAbandoned = shows));
    tree.refresh();
  };
  const showThread = async ({ folder, thread }: Invocation): Promise<void> => {
    const info = folder.thread(thread);
    if (!info) return;
    if (info.status === "abandoned") showAbandoned(true);
    selection.set({ folder: folder.id, thread: info.id });
    const row = tree.locate(folder, info.id);
    if (row) await view.reveal(row, { expand: true, focus: true });
  };

  update();
  return [
    tree,
    view,
    folders.onDidChange(update),
    onDidChangeSettings(["idleDays"], () => tree.refresh()),
    view.onDidChangeSelection(({ selection: [row] }) => {
      if (row?.thread) selection.set(row);
      else if (row) folders.activate(row.folder);
    }),
    registerCommand(services, "showAbandoned", () => showAbandoned(true)),
    registerCommand(services, "hideAbandoned", () => showAbandoned(false)),
    registerCommand(services, "showMore", (list: string) => tree.showMore(list)),
    registerCommand(services, "refresh", () => tree.refresh()),
    ...registerCommands(services, { showThread }),
  ];
}

function fingerprintOf(folders: Folders): string {
  const facts = folders.all.map(({ id, problem, status, threads, attempts }) => [
    id,
    problem,
    status?.capture,
    status?.visiting,
    attempts,
    threads.map((thread) => ({ ...thread, updated: ago(thread.updated) })),
  ]);
  return JSON.stringify([stateOf(folders), facts]);
}

/** Chooses the welcome content in `package.json`. */
function stateOf({ active }: Folders): string {
  if (!active) return vscode.workspace.isTrusted ? "noFolder" : "untrusted";
  if (active.problem) return "failed";
  if (active.loading) return "loading";
  return active.status?.capture ? "ready" : "new";
}
