import { isIdleCopy } from "../../history/lineage.ts";
import { findThread } from "../../history/lookup.ts";
import { Failure } from "../../protocol/errors.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";
import { newOperation, requireFreeName } from "../../workspace/records.ts";

export function rename(
  { workspace }: Context,
  { thread: given, name: wanted, title }: Parsed<"rename">,
): Promise<ThreadInfo> {
  if (wanted === undefined && title === undefined)
    throw new Failure("invalid_argument", "There is nothing to rename it to.", "Give a name or a title.");
  // Under the lock, because a fork chooses its name some time before it is logged.
  return workspace.lock(async () => {
    const thread = findThread(workspace.history, given);
    const name = wanted ?? thread.name;
    if (thread.name !== name || title !== undefined) {
      await workspace.record(() => [
        {
          type: "rename",
          thread: thread.id,
          time: Date.now(),
          name: name === thread.name ? name : requireFreeName(workspace.history, name),
          title,
        },
        newOperation("rename", `rename ${thread.name} to ${wanted ?? title}`, null),
      ]);
    }
    return describeThread(workspace, thread);
  });
}

export async function threads(
  { workspace }: Context,
  { all, owner }: Parsed<"threads">,
): Promise<ThreadInfo[]> {
  const { history, elsewhere } = workspace;
  const foreign = new Map((await elsewhere.all()).map((thread) => [thread.info.id, thread]));
  const isListed = ({ status, folded }: ThreadInfo): boolean =>
    all === true || (status !== "abandoned" && !folded);
  const latestFirst = (a: ThreadInfo, b: ThreadInfo): number => b.updated - a.updated;
  // A copy counts as this folder's while the folder is on it, and once it is all that is left.
  const own = history
    .threads()
    .filter(
      (thread) =>
        (owner === "" && thread === history.current) ||
        (!foreign.has(thread.id) && !isIdleCopy(history, thread)),
    );
  const theirs = [...foreign.values()].filter(
    ({ info }) => info.owner === (owner ?? info.owner) && isListed(info),
  );
  return [
    ...(owner ? [] : own)
      .map((thread) => describeThread(workspace, thread))
      .filter(isListed)
      .reverse()
      .sort(latestFirst),
    ...theirs.map((thread) => elsewhere.describe(thread)).sort(latestFirst),
  ];
}
