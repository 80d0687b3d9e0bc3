import type { GitChoice } from "../../protocol/params.ts";
import type { CaptureRecord, LogRecord } from "../../protocol/records.ts";
import type { Snapshot } from "../../protocol/snapshot.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../workspace/context.ts";
import { type CaptureDetails, newCapture } from "../workspace/new-records.ts";
import { arrival } from "../workspace/position.ts";
import { rewriteFolder } from "../workspace/rewrite-folder.ts";
import type { Departure } from "./departure.ts";

export interface Destination {
  /** The thread that becomes current. It may be one that the journey makes. */
  thread: { id: string; tip: string | null };
  capture: CaptureRecord;
  git?: GitChoice;
  chatOnly?: boolean;
}

/** The files that the folder gets. With `carried` they are not the destination's own, and become a capture. */
export interface Landing {
  snapshot: Snapshot;
  carried?: Partial<CaptureDetails>;
}

/** Moves the folder, and logs `records` in the same write as its new position. Run it in the folder's queue. */
export async function travel(
  context: Context,
  departure: Departure,
  destination: Destination,
  records: LogRecord[],
): Promise<Arrival> {
  const { workspace, client, signal } = context;
  const { thread, capture } = destination;
  const { snapshot, carried } = await landingFor(context, departure, destination);
  const onThread = thread.tip === capture.id && !workspace.turns.onThread(thread.id);
  const carry =
    carried &&
    newCapture(workspace, { thread: onThread ? thread.id : null, parent: capture.id }, snapshot, {
      kind: "carry",
      author: client.author,
      git: workspace.repository.head(),
      ...carried,
    });
  signal.throwIfAborted();
  const rewritten = await rewriteFolder(workspace, {
    from: departure.scan,
    to: snapshot,
    leave: departure.unsaved,
    effects: [
      ...records,
      ...(carry ? [carry] : []),
      {
        type: "position",
        thread: thread.id,
        capture: (carry ?? capture).id,
        arrivedWith: departure.scan.manifest ?? undefined,
      },
    ],
  });
  return arrival(workspace, { saved: departure.saved, ...rewritten });
}

export async function landingFor(
  _context: Context,
  departure: Pick<Departure, "capture" | "scan">,
  { capture, chatOnly }: Destination,
): Promise<Landing> {
  if (capture === departure.capture) return { snapshot: departure.scan };
  if (chatOnly) return { snapshot: departure.scan, carried: { notesFrom: departure.capture.id } };
  return { snapshot: capture };
}
