import type { OperationEntry } from "../../protocol/operations/navigation.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";

export function operationLog(
  { workspace }: Context,
  { limit = Infinity }: Parsed<"operationLog">,
): OperationEntry[] {
  return workspace.history.journal.operations
    .slice(-limit)
    .reverse()
    .map(({ id, time, name, summary, reverses }) => ({ id, time, name, summary, reverses }));
}
