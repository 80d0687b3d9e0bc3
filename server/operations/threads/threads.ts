import { findThread } from "../../history/lookup.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";
import { newOperation, requireFreeName } from "../../workspace/records.ts";

export function rename(
  { workspace }: Context,
  { thread: given, name }: Parsed<"rename">,
): Promise<ThreadInfo> {
  // Under the lock, because a fork chooses its name some time before it is logged.
  return workspace.lock(async () => {
    const thread = findThread(workspace.history, given);
    if (thread.name !== name) {
      await workspace.record(() => [
        {
          type: "rename",
          thread: thread.id,
          time: Date.now(),
          name: requireFreeName(workspace.history, name),
        },
        newOperation("rename", `rename ${thread.name} to ${name}`, null),
      ]);
    }
    return describeThread(workspace, thread);
  });
}

export function threads({ workspace }: Context, { all }: Parsed<"threads">): ThreadInfo[] {
  const { history } = workspace;
  return history
    .threads()
    .filter((thread) => all || (thread.status !== "abandoned" && !history.isFolded(thread)))
    .reverse()
    .sort((a, b) => b.updated - a.updated)
    .map((thread) => describeThread(workspace, thread));
}
