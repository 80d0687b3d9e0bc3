import { atOnce } from "../../base/at-once.ts";
import { homeOf } from "../../history/lineage.ts";
import { findTarget, tipOf } from "../../history/lookup.ts";
import { sideBySideLimits } from "../../protocol/operations/sandboxes.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";

export async function check(
  context: Context,
  { command, threads: names }: Parsed<"check">,
): Promise<Value<"check">> {
  const { workspace, signal } = context;
  const { history, turns, checks } = workspace;
  const found = names.map((name) => findTarget(history, name));
  const targets = [
    ...new Set(found.map((target) => (target.type === "thread" ? target.thread : target.capture))),
  ];
  for (const target of found) if (target.type === "thread") turns.requireThreadFree(target.thread);
  if (targets.includes(history.current)) await workspace.lock((folder) => folder.saveAndCapture(signal));
  return atOnce(sideBySideLimits.atOnceByDefault, targets, async (target) => {
    const thread = "tree" in target ? undefined : target;
    const capture = "tree" in target ? target : tipOf(history, target);
    const result = await checks.check(context, capture, { command, thread });
    return { thread: (thread ?? homeOf(history, capture)).name, ...result };
  });
}
