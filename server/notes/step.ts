import type { CaptureRecord } from "../protocol/records.ts";
import type { ObjectId } from "../protocol/snapshot.ts";
import type { Anchor } from "./anchor.ts";
import type { Change } from "./sources.ts";

/** One move from a tree to the next state of the files. */
export interface Step {
  from: ObjectId;
  /** What differs between any tree and the next state. */
  changesSince(tree: ObjectId): Promise<Change[]>;
  blobAt(path: string): ObjectId | undefined;
  /** A tree from a little before `from`. Code can be copied in one capture and deleted in a later one. */
  earlier?(anchor: Anchor): ObjectId | undefined;
}

/** How many captures away a copy of deleted code is looked for. */
export const LOOK_BACK = 24;

/** All that notes need to know of history and of trees. */
export interface Lineage {
  capture(id: string | undefined): CaptureRecord | undefined;
  /** The capture whose notes one goes on from. */
  parentOf(capture: CaptureRecord): CaptureRecord | undefined;
  step(from: ObjectId, to: ObjectId): Step;
  blobAt(tree: ObjectId, path: string): ObjectId | undefined;
}
