import type { GitChoice } from "../../protocol/params.ts";
import type { CaptureRecord, LogRecord } from "../../protocol/records.ts";
import type { Arrival } from "../../protocol/views.ts";
import type { Context } from "../../workspace/context.ts";
import { gitOfFolder } from "../../workspace/git/heads.ts";
import { arrival } from "../../workspace/position.ts";
import { newCapture } from "../../workspace/records.ts";
import { rewriteFolder } from "../../workspace/rewrite-folder.ts";
import { notRewound } from "../agents/warnings.ts";
import { crossMoves, type Landing } from "./carry.ts";
import type { Departure } from "./departure.ts";

export interface Destination {
  /** The thread that becomes current. It may be one that the journey makes. */
  thread: { id: string; tip: string | null };
  capture: CaptureRecord;
  git?: GitChoice;
  chatOnly?: boolean;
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
  const { snapshot, carried, conflicts } = await landingFor(context, departure, destination);
  const onThread = thread.tip === capture.id && !workspace.turns.onThread(thread.id);
  const carry =
    carried &&
    newCapture(workspace, { thread: onThread ? thread.id : null, parent: capture.id }, snapshot, {
      kind: "carry",
      author: client.author,
      git: gitOfFolder(workspace),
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
  return {
    ...arrival(workspace, { saved: departure.saved, conflicts, ...rewritten }),
    notice: notRewound(workspace),
  };
}

export async function landingFor(
  { workspace }: Context,
  departure: Pick<Departure, "capture" | "scan">,
  { capture, git, chatOnly }: Destination,
): Promise<Landing> {
  // After an exact goto, a carry to where the folder is puts its files right.
  const staying = capture === departure.capture && !(git === "carry" && gitOfFolder(workspace)?.filesFrom);
  if (staying) return { snapshot: capture };
  if (chatOnly) return { snapshot: departure.scan, carried: { notesFrom: departure.capture.id } };
  return crossMoves(workspace, { capture, scan: departure.scan }, git);
}
