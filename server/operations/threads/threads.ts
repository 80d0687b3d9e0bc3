import type { Parsed } from "../../protocol/table.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { describeThread } from "../../workspace/describe.ts";

export function threads({ workspace }: Context, { all }: Parsed<"threads">): ThreadInfo[] {
  const { history } = workspace;
  return history
    .threads()
    .filter((thread) => all || (thread.status !== "abandoned" && !history.isFolded(thread)))
    .reverse()
    .sort((a, b) => b.updated - a.updated)
    .map((thread) => describeThread(workspace, thread));
}
