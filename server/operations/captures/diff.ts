import { differences, patchOf } from "../../files/differences.ts";
import { findCapture } from "../../history/lookup.ts";
import type { Diff } from "../../protocol/operations/captures.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";

export async function diff(
  { workspace: { history, objects }, signal }: Context,
  params: Parsed<"diff">,
): Promise<Diff> {
  const from = findCapture(history, params.from);
  const to = findCapture(history, params.to);
  const { changes, skipped } = await differences(objects, from, to);
  const files: Diff["files"] = [];
  for (const change of changes) {
    signal.throwIfAborted();
    const patch = params.patch ? await patchOf(objects, change) : undefined;
    files.push({ path: change.path, status: change.status, patch });
  }
  return { from: from.id, to: to.id, files, skipped };
}
