import type { Parsed, Value } from "../../protocol/table.ts";
import { secureWork } from "../navigation/departure.ts";
import type { Context } from "../workspace/context.ts";
import { freshThread, newOperation } from "../workspace/new-records.ts";
import { returnPoint } from "../workspace/position.ts";
import { chooseName } from "./naming.ts";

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
