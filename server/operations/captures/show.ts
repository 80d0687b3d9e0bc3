import { differences } from "../../files/differences.ts";
import { readManifest } from "../../files/manifest.ts";
import { fileChanges } from "../../files/trees.ts";
import { baselineOf, homeOf } from "../../history/lineage.ts";
import { findCapture, findTarget } from "../../history/lookup.ts";
import type { Shown } from "../../protocol/operations/captures.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { describeCapture, describeThread } from "../../workspace/describe.ts";

export async function show({ workspace }: Context, { target }: Parsed<"show">): Promise<Shown> {
  const { history, objects } = workspace;
  const capture = findCapture(history, target);
  const named =
    target === undefined ? { type: "thread" as const, thread: history.current } : findTarget(history, target);
  const before = baselineOf(history, capture);
  const { changes } = differences(objects, before, capture);
  return {
    capture: describeCapture(history, capture),
    thread: describeThread(workspace, named.type === "thread" ? named.thread : homeOf(history, capture)),
    before: before?.id ?? null,
    files: fileChanges(changes),
    skipped: (await readManifest(objects, capture.manifest)).skipped,
  };
}
