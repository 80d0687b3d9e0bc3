import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { returnPoint } from "../../workspace/position.ts";
import { chooseName, freshThread, newOperation } from "../../workspace/records.ts";

export function newThread(
  { workspace, client, signal }: Context,
  { name: wanted, model }: Parsed<"newThread">,
): Promise<Value<"newThread">> {
  return workspace.lock(async (folder) => {
    const name = chooseName(workspace.history, wanted, "thread");
    workspace.turns.requireFolderFree();
    const { capture } = await folder.saveAndCapture(signal);
    const thread = freshThread(capture, { name, author: client.author, settings: { model } });
    await folder.record(() => [
      thread,
      newOperation("newThread", `new thread ${name}`, { position: returnPoint(workspace), made: thread.id }),
      { ...workspace.history.journal.position, type: "position", thread: thread.id, capture: capture.id },
    ]);
    return { id: thread.id, name };
  });
}
