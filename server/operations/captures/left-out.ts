import { readManifest } from "../../files/manifest.ts";
import { Failure } from "../../protocol/errors.ts";
import { isCoveredBy } from "../../protocol/paths.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { skipReasons } from "../../protocol/snapshot.ts";
import { mention } from "../../protocol/views.ts";
import type { ObjectStore } from "../../store/objects.ts";

/** Fails if the capture left the path out, so that nobody takes that for its not having existed. */
export async function refuseLeftOut(
  objects: ObjectStore,
  capture: CaptureRecord,
  path: string,
): Promise<void> {
  const { skipped } = await readManifest(objects, capture.manifest);
  const skip = skipped.find((each) => isCoveredBy(new Set([each.path]), path));
  if (!skip) return;
  throw new Failure(
    "not_found",
    `Capture ${mention(capture)} left out "${skip.path}" (${skipReasons[skip.reason]}).`,
    "Pick a capture that holds it. `forkpoint file-history PATH` lists those that changed a file.",
  );
}
