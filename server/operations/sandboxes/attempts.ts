import { findThread } from "../../history/lookup.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";

export function attempts({ workspace }: Context): Value<"attempts"> {
  return workspace.attempts
    .all()
    .map((status) => ({ ...status, name: findThread(workspace.history, status.thread).name }));
}

export async function stopAttempt(
  { workspace }: Context,
  params: Parsed<"stopAttempt">,
): Promise<Value<"stopAttempt">> {
  return { stopped: await workspace.attempts.stop(findThread(workspace.history, params.thread).id) };
}
