import { findTarget, onThread } from "../../history/lookup.ts";
import { mention } from "../../protocol/phrases.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { returnPoint } from "../../workspace/position.ts";
import { newOperation } from "../../workspace/records.ts";
import { moveFolder, prepareRewrite, requireFolder } from "./move-folder.ts";

export function goto(context: Context, { target: name, git, chatOnly }: Parsed<"goto">): Promise<Arrival> {
  const { workspace } = context;
  const { history } = workspace;
  return workspace.lock(async (folder) => {
    const target = findTarget(history, name);
    requireFolder(context);
    if (target.type === "thread") workspace.turns.requireThreadFree(target.thread);
    const prepared = await prepareRewrite(context, folder);
    const { thread, capture } = onThread(history, target);
    const where = thread.tip === capture.id ? thread.name : mention(capture);
    return moveFolder(prepared, { thread, capture, git, chatOnly }, [
      newOperation("goto", `go to ${where}`, { position: returnPoint(workspace) }),
    ]);
  });
}
