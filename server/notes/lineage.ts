import type { CaptureRecord } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import type { Step } from "./step.ts";

/** All that notes need to know of history and of trees. */
export interface Lineage {
  capture(id: string | undefined): CaptureRecord | undefined;
  /** The capture whose notes one goes on from. */
  parentOf(capture: CaptureRecord): CaptureRecord | undefined;
  step(from: ObjectId, to: ObjectId): Step;
  blobAt(tree: ObjectId, path: string): ObjectId | undefined;
}
