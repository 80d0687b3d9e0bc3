import { readManifest } from "../../files/manifest.ts";
import { foldersAbove } from "../../files/paths.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import { mention } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { skipReasons } from "../../protocol/snapshot.ts";
import type { Parsed, Value } from "../../protocol/table.ts";
import type { ObjectStore } from "../../store/objects.ts";
import type { Context } from "../../workspace/context.ts";
import { newOperation } from "../../workspace/records.ts";

/** Fails if the capture left one of the paths out, so that nobody takes that for its not having existed. */
export async function refuseLeftOut(
  objects: ObjectStore,
  capture: CaptureRecord,
  paths: readonly string[],
): Promise<void> {
  if (paths.length === 0) return;
  const { skipped } = await readManifest(objects, capture.manifest);
  for (const path of paths) {
    const covering = new Set([path, ...foldersAbove(path)]);
    const skip = skipped.find((each) => covering.has(each.path));
    if (!skip) continue;
    throw new Failure(
      "not_found",
      `Capture ${mention(capture)} left out "${skip.path}" (${skipReasons[skip.reason]}).`,
      "Pick a capture that holds it. `forkpoint file-history PATH` lists those that changed a file.",
    );
  }
}

export function release({ workspace }: Context, { path }: Parsed<"release">): Promise<Value<"release">> {
  return workspace.lock(async (folder) => {
    const named = new Set([path]);
    const released = [...workspace.history.journal.protectedPaths].filter((held) => isCoveredBy(named, held));
    if ((await folder.leftOut(path)) === "purged_text") released.push(path);
    if (released.length === 0) {
      throw new Failure(
        "not_found",
        `"${path}" is not protected.`,
        "`forkpoint status` lists the paths that are.",
      );
    }
    await folder.record(() => [
      { type: "protection", add: [], remove: released, exempt: released },
      newOperation("release", `release ${path}`, null),
    ]);
    folder.invalidate(path);
    return { released };
  });
}
