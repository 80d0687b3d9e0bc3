import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { requireAgent } from "../../workspace/context.ts";
import { returnPoint } from "../../workspace/position.ts";
import { chooseName, freshThread, newOperation } from "../../workspace/records.ts";

export function newThread(
  context: Context,
  { name: wanted, agent, model }: Parsed<"newThread">,
): Promise<Value<"newThread">> {
  const { workspace, client, signal } = context;
  requireAgent(context, agent, false);
  return workspace.lock(async (folder) => {
    const name = chooseName(workspace.history, wanted, "thread");
    workspace.turns.requireFolderFree();
    const { capture } = await folder.saveAndCapture(signal);
    const thread = freshThread(capture, { name, author: client.author, settings: { agent, model } });
    await folder.record(() => [
      thread,
      newOperation("newThread", `new thread ${name}`, { position: returnPoint(workspace), made: thread.id }),
      { ...workspace.history.journal.position, type: "position", thread: thread.id, capture: capture.id },
    ]);
    return { id: thread.id, name };
  });
}
