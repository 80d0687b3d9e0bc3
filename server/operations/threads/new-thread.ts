import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { returnPoint } from "../../workspace/position.ts";
import { chooseName, freshThread, newOperation } from "../../workspace/records.ts";
import { secureWork } from "../navigation/departure.ts";

export function newThread(
  context: Context,
  { name: wanted, model }: Parsed<"newThread">,
): Promise<Value<"newThread">> {
  const { workspace, client } = context;
  return workspace.queue.run(async () => {
    const name = chooseName(workspace.history, wanted, "thread");
    workspace.turns.requireFolderFree();
    const { capture } = await secureWork(context);
    const thread = freshThread(capture, { name, author: client.author, settings: { model } });
    await workspace.record(() => [
      thread,
      newOperation("newThread", `new thread ${name}`, { position: returnPoint(workspace), made: thread.id }),
      { ...workspace.history.journal.position, type: "position", thread: thread.id, capture: capture.id },
    ]);
    return { id: thread.id, name };
  });
}
