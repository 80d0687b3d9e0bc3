import * as vscode from "vscode";
import { type Invocation, registerCommand, registerCommands, setContext } from "../commands/register.ts";
import { explain } from "../errors.ts";
import type { Folders } from "../folders/folders.ts";
import type { Services } from "../services.ts";
import { onDidChangeSettings } from "../settings.ts";
import { plain } from "../text.ts";
import { createTreeView } from "../tree-view.ts";
import type { Row } from "./rows.ts";
import { ThreadsTree } from "./tree.ts";

/** The Threads view, and the commands that change what it shows. */
export function registerThreadsView(services: Services): vscode.Disposable[] {
  const { folders, selection, log } = services;
  const tree = new ThreadsTree(folders);
  const view = createTreeView("threads", tree);

  let shown: string | undefined;
  const update = (): void => {
    // While rows are being replaced the editor loses clicks on them, so only what the tree shows redraws it.
    const now = fingerprintOf(folders);
    if (now === shown) return;
    shown = now;
    tree.refresh();
    const problem = folders.all.length === 1 ? folders.active?.problem : undefined;
    view.message = problem && plain(explain(problem));
    setContext("state", stateOf(folders));
    scrollToCurrent();
  };
  // The editor keeps the scroll position, which would hide the thread that the folder has just come to.
  // `onDidMove` will not do: it fires before the rows are redrawn, and not when another root becomes active.
  let followed: string | undefined;
  const scrollToCurrent = (): void => {
    const folder = folders.active;
    const previous = followed;
    followed = folder?.status?.threadId;
    if (!view.visible || !folder || !previous || !followed || previous === followed) return;
    const row = tree.locate(folder, followed);
    if (row) reveal(row, { select: false });
  };
  const reveal = (row: Row, options?: { select: boolean }): void =>
    void view
      .reveal(row, options)
      .then(undefined, (error: unknown) => log.debug("The current thread is not shown.", error));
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

  // The editor reports no click on a row that is selected already, so the mark has to leave with the selection.
  let returning: string | undefined;
  const returnToCurrent = (): void => {
    const folder = folders.active;
    const row = folder?.status && tree.locate(folder, folder.status.threadId);
    const [marked] = view.selection;
    if (selection.current || !view.visible || !row || !marked || marked.id === row.id) return;
    returning = row.id;
    reveal(row);
  };

  update();
  return [
    tree,
    view,
    folders.onDidChange(update),
    onDidChangeSettings(["forkpoint.idleDays"], () => tree.refresh()),
    selection.onDidChange(returnToCurrent),
    view.onDidChangeSelection(({ selection: [row] }) => {
      if (row && row.id === returning) returning = undefined;
      else if (row?.thread) selection.set(row);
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
    threads.map((thread) => ({ ...thread, updated: undefined })),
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
