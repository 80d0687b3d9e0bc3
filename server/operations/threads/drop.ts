import { findThread } from "../../history/lookup.ts";
import type { Thread } from "../../history/thread.ts";
import type { Reversal, ThreadStatus } from "../../protocol/records.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";
import { newOperation, newStatus } from "../../workspace/records.ts";

export function drop(context: Context, { thread: name, reason }: Parsed<"drop">): Promise<ThreadInfo> {
  const thread = findThread(context.workspace.history, name);
  context.workspace.turns.requireThreadFree(thread);
  return setStatus(context, thread, { operation: "drop", status: "abandoned", reason: reason || undefined });
}

export function reopen(context: Context, { thread: name }: Parsed<"reopen">): Promise<ThreadInfo> {
  const thread = findThread(context.workspace.history, name);
  return setStatus(context, thread, { operation: "reopen", status: "active" });
}

/** The threads' statuses, for an undo to put back. */
export function statusesOf(threads: Thread[]): Reversal["statuses"] {
  return threads.map(({ id, status, reason }) => ({ thread: id, status, reason }));
}

function setStatus(
  { workspace, client }: Context,
  thread: Thread,
  { operation, status, reason }: { operation: string; status: ThreadStatus; reason?: string },
): Promise<ThreadInfo> {
  return workspace.lock(async () => {
    if (thread.status !== status || (reason !== undefined && reason !== thread.reason)) {
      await workspace.record(() => [
        newStatus(thread.id, client.author, status, reason),
        newOperation(operation, `${operation} ${thread.name}`, { statuses: statusesOf([thread]) }),
      ]);
    }
    return describeThread(workspace, thread);
  });
}
