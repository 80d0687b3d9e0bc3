import { readManifest } from "../../files/manifest.ts";
import { foldersAbove } from "../../files/paths.ts";
import { Failure } from "../../protocol/errors.ts";
import { mention } from "../../protocol/phrases.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { skipReasons } from "../../protocol/snapshot.ts";
import type { ObjectStore } from "../../store/objects.ts";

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
