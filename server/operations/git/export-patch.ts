import { findCapture } from "../../history/lookup.ts";
import type { ExportedPatch } from "../../protocol/operations/git.ts";
import type { Parsed } from "../../protocol/table.ts";
import type { Context } from "../../workspace/context.ts";
import { inStaging } from "../../workspace/git/versions.ts";
import { baseOf, describeExport, snapshotStager } from "./exporting.ts";

export function exportPatch(
  { workspace }: Context,
  { thread }: Parsed<"exportPatch">,
): Promise<ExportedPatch> {
  const tip = findCapture(workspace.history, thread);
  const base = baseOf(workspace, tip);
  return inStaging(workspace, base, async (staging) => {
    staging.keepObjectsApart();
    const stage = await snapshotStager(workspace, staging, base);
    await stage(tip);
    const patch = await staging.compare(base, ["--patch", "--binary", "--find-renames"]);
    return { ...(await describeExport(workspace, staging, base)), base64: patch.toString("base64") };
  });
}
