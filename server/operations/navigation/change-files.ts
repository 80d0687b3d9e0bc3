import type { CaptureRecord, OperationRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { arrival, captureHere } from "../../workspace/position.ts";
import type { CaptureDetails } from "../../workspace/records.ts";
import { rewriteFolder } from "../../workspace/rewrite-folder.ts";
import type { Departure } from "./departure.ts";

interface FileChanges {
  to: Snapshot;
  details: Omit<CaptureDetails, "author">;
  /** The entry of the operation log, given the capture that is made. */
  entry: (made: CaptureRecord) => OperationRecord;
}

/** Rewrites the folder as a new capture where it is, and leaves the conversation. Run it in the folder's queue. */
export async function changeFiles(
  { workspace, client }: Context,
  departure: Departure,
  { to, details, entry }: FileChanges,
): Promise<Arrival> {
  workspace.objects.keepTree(to.tree);
  const [capture, position] = captureHere(workspace, to, { ...details, author: client.author });
  const rewritten = await rewriteFolder(workspace, {
    from: departure.scan,
    to,
    leave: departure.unsaved,
    effects: [capture, { ...position, arrivedWith: departure.scan.manifest ?? undefined }, entry(capture)],
  });
  return arrival(workspace, { saved: departure.saved, ...rewritten });
}
