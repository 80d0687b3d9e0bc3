import type { Status } from "../../protocol/operations/captures.ts";
import { version } from "../../protocol/version.ts";
import type { Warning } from "../../protocol/views.ts";
import { hookWarnings } from "../agents/warnings.ts";
import { gitWarnings } from "../git/warnings.ts";
import type { Context } from "../workspace/context.ts";
import { isVisiting } from "../workspace/position.ts";
import { protectedNow } from "../workspace/protection.ts";
import type { Workspace } from "../workspace/workspace.ts";

export function status({ workspace }: Context): Status {
  const { history } = workspace;
  return {
    root: workspace.root,
    store: workspace.store.directory,
    thread: history.current.name,
    threadId: history.current.id,
    threadStatus: history.current.status,
    capture: history.present?.id ?? null,
    visiting: isVisiting(workspace),
    protected: protectedNow(workspace),
    watching: workspace.directory.watching(),
    running: workspace.turns
      .all()
      .map(({ thread, id, sandbox, external }) => ({ thread, turn: id, sandbox, external })),
    undo: history.journal.next("undo")?.summary ?? null,
    redo: history.journal.next("redo")?.summary ?? null,
    warnings: [...warningsOf(workspace), ...gitWarnings(workspace), ...hookWarnings(workspace)],
    host: { pid: process.pid, version },
  };
}

function warningsOf({ store }: Workspace): Warning[] {
  return store.damage.map((message) => ({
    code: "store_damaged",
    message,
    hint: "Run `forkpoint verify` to see what it affects.",
  }));
}
