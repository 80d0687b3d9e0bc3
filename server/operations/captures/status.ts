import type { Status } from "../../protocol/operations/captures.ts";
import { inSentence } from "../../protocol/phrases.ts";
import { version } from "../../protocol/version.ts";
import type { Warning } from "../../protocol/views.ts";
import { isWindow } from "../../workspace/clients.ts";
import type { Context } from "../../workspace/context.ts";
import { gitWarnings } from "../../workspace/git/heads.ts";
import { isVisiting } from "../../workspace/position.ts";
import { protectedNow } from "../../workspace/protection.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { hookWarnings } from "../agents/connect.ts";

export async function status(context: Context): Promise<Status> {
  const { workspace, client } = context;
  const { history, autoCapturer } = workspace;
  // A window asks after every change, and must not set off a scan each time.
  const pending = isWindow(client) ? null : await autoCapturer.captureNow();
  return {
    root: workspace.root,
    store: workspace.store.directory,
    thread: history.current.name,
    threadId: history.current.id,
    threadStatus: history.current.status,
    capture: history.present?.id ?? null,
    visiting: isVisiting(workspace),
    pending,
    protected: protectedNow(workspace),
    watching: workspace.files.watching(),
    running: workspace.turns
      .all()
      .map(({ thread, id, sandbox, external }) => ({ thread: thread.id, turn: id, sandbox, external })),
    checking: workspace.checks.underway(),
    undo: history.journal.next("undo")?.summary ?? null,
    redo: history.journal.next("redo")?.summary ?? null,
    warnings: [
      ...damageWarnings(workspace),
      ...gitWarnings(workspace),
      ...hookWarnings(context),
      ...purgeWarnings(workspace),
      ...(autoCapturer.warning ? [autoCapturer.warning] : []),
    ],
    host: { pid: process.pid, version },
  };
}

function damageWarnings({ store }: Workspace): Warning[] {
  return store.damage.map((message) => ({
    code: "store_damaged",
    message,
    hint: "Run `forkpoint verify` to see what it affects.",
  }));
}

function purgeWarnings({ files }: Workspace): Warning[] {
  const paths = (files.lastSkipped() ?? [])
    .filter(({ reason }) => reason === "purged_text")
    .map(({ path }) => path);
  if (paths.length === 0) return [];
  const message = `Edits to ${inSentence(paths)} are not captured, because of purged text there.`;
  return [
    { code: "holds_purged_text", message, hint: "Take that text out, or `forkpoint release` the file." },
  ];
}
