import { pacer } from "../../base/pace.ts";
import { differences } from "../../files/differences.ts";
import { fileChanges } from "../../files/trees.ts";
import { baselineOf } from "../../history/lineage.ts";
import type { AutoCapture } from "../../protocol/operations/captures.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { Parsed } from "../../protocol/table.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Context } from "../../workspace/context.ts";

const DEFAULT_LIMIT = 50;

export async function recover(
  { workspace: { history, objects }, signal }: Context,
  { path, limit = DEFAULT_LIMIT }: Parsed<"recover">,
): Promise<AutoCapture[]> {
  const named = new Set(path === undefined ? [] : [path]);
  const isWanted = (other: string): boolean => path === undefined || isCoveredBy(named, other);
  const pace = pacer(signal);
  const found: AutoCapture[] = [];
  for (const capture of history.autoCaptures.toReversed()) {
    if (found.length === limit) break;
    if (capture.paths?.some(isWanted) === false) continue;
    await pace();
    const before = baselineOf(history, capture);
    const { changes = [] } = (await unlessLost(() => differences(objects, before, capture))) ?? {};
    const files = fileChanges(changes.filter((change) => isWanted(change.path)));
    if (files.length > 0)
      found.push({ id: capture.id, time: capture.time, before: before?.id ?? null, files });
  }
  return found;
}

export function filesSaved({ workspace }: Context): null {
  workspace.autoCapturer.noteChange();
  return null;
}
