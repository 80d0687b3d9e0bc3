import * as vscode from "vscode";
import { isUnderway } from "../../server/protocol/comparison.ts";
import { type Invocation, registerCommand, registerCommands, setContext } from "../commands/register.ts";
import { explain } from "../errors.ts";
import type { Folders } from "../folders/folders.ts";
import { introduceChat } from "../panels/chat/view.ts";
import type { Services } from "../services.ts";
import { onDidChangeSettings } from "../settings.ts";
import { plain } from "../text.ts";
import { Tree } from "../tree-view.ts";
import type { Row } from "./rows.ts";
import { ThreadRows } from "./tree.ts";

/** The Threads view, and the commands that change what it shows. */
export function registerThreadsView(services: Services): vscode.Disposable[] {
  const { folders, selection, log } = services;
  const rows = new ThreadRows(folders);
  const tree = new Tree("threads", rows);
  const { view } = tree;

  let shown: string | undefined;
  const update = (): void => {
    // A running turn changes history many times a second, and little of that shows in the tree.
    const now = fingerprintOf(folders);
    if (now === shown) return;
    shown = now;
    tree.refresh();
    const problem = folders.all.length === 1 ? folders.active?.problem : undefined;
    view.message = problem && plain(explain(problem));
    setContext("state", stateOf(folders));
    setContext(
      "isRunning",
      folders.all.some(({ status, attempts }) => status?.running.length || attempts.some(isUnderway)),
    );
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
    const row = rows.locate(folder, followed);
    if (row) reveal(row, { select: false });
  };
  const reveal = (row: Row, options?: { select: boolean }): void =>
    void tree
      .reveal(row, options)
      .catch((error: unknown) => log.debug("The current thread is not shown.", error));
  const showAbandoned = (shows: boolean): void => {
    setContext("showsAbandoned", (rows.showsAbandoned = shows));
    tree.refresh();
  };
  const showThread = async ({ folder, thread }: Invocation): Promise<void> => {
    const info = folder.thread(thread);
    if (!info) return;
    if (info.owner) await folder.threadsOf(info.owner);
    else if (info.status === "abandoned") showAbandoned(true);
    selection.set({ folder: folder.id, thread: info.id });
    const row = rows.locate(folder, info.id);
    if (row) await tree.reveal(row, { expand: true, focus: true });
  };

  // The editor reports no click on a row that is selected already, so the mark has to leave with the selection.
  let returning: string | undefined;
  const returnToCurrent = (): void => {
    const folder = folders.active;
    const row = folder?.status && rows.locate(folder, folder.status.threadId);
    const [marked] = view.selection;
    if (selection.current || !view.visible || !row || !marked || marked.id === row.id) return;
    returning = row.id;
    reveal(row);
  };

  // Nothing tells this window of what happens in another worktree.
  const lookElsewhere = (): void => {
    for (const folder of folders.all) if (folder.status) void folder.refresh();
  };

  const onShown = (): void => void (view.visible && introduceChat(services));

  update();
  onShown();
  return [
    tree,
    view.onDidChangeVisibility(onShown),
    folders.onDidChange(update),
    onDidChangeSettings(["forkpoint.idleDays"], () => tree.refresh()),
    selection.onDidChange(returnToCurrent),
    tree.onDidSelect((row) => {
      if (row.id === returning) returning = undefined;
      else if (row.thread && row.type !== "ways") selection.set(row);
      else folders.activate(row.folder);
    }),
    registerCommand(services, "showAbandoned", () => showAbandoned(true)),
    registerCommand(services, "hideAbandoned", () => showAbandoned(false)),
    registerCommand(services, "showMore", (list: string) => {
      rows.showMore(list);
      tree.refresh();
    }),
    registerCommand(services, "refresh", () => {
      lookElsewhere();
      tree.refresh();
    }),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && lookElsewhere()),
    ...registerCommands(services, { showThread }),
  ];
}

function fingerprintOf(folders: Folders): string {
  const facts = folders.all.map(({ id, problem, status, threads, attempts, owners }) => [
    id,
    problem,
    status?.capture,
    status?.visiting,
    status?.checking,
    attempts,
    owners,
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
