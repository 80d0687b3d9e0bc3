import type { CaptureRecord, PositionRecord, Reversal } from "../protocol/records.ts";
import type { Snapshot } from "../protocol/snapshot.ts";
import type { Arrival } from "../protocol/views.ts";
import { gitOfFolder, gitWarnings } from "./git/heads.ts";
import { type CaptureDetails, newCapture } from "./records.ts";
import type { Workspace } from "./workspace.ts";

/** Whether the folder shows something other than the end of its thread. */
export function isVisiting({ history, turns }: Workspace): boolean {
  const { current, present } = history;
  return (
    (present?.id ?? null) !== current.tip ||
    current.owner !== undefined ||
    turns.onThread(current.id)?.sandbox === "scratch"
  );
}

export function isAtTipOf(workspace: Workspace, thread: { id: string | null }): boolean {
  return workspace.history.current.id === thread.id && !isVisiting(workspace);
}

/** The records of a capture where the folder is: on its thread, or on the side while visiting. */
export function captureHere(
  workspace: Workspace,
  snapshot: Snapshot,
  details: CaptureDetails,
): [CaptureRecord, PositionRecord] {
  const { current, present } = workspace.history;
  // A turn may have started during the first capture, which holds none of its work.
  const running = present && workspace.turns.onThread(current.id);
  const onSide = isVisiting(workspace);
  const capture = newCapture(
    workspace,
    onSide ? { thread: null, parent: present?.id ?? null } : { thread: current.id, parent: current.head },
    snapshot,
    { git: gitOfFolder(workspace), turn: onSide ? undefined : running?.id, ...details },
  );
  return [capture, { type: "position", thread: current.id, capture: capture.id }];
}

/** Where the folder is, for an undo to come back to. */
export function returnPoint(workspace: Workspace): NonNullable<Reversal["position"]> {
  const { current, present } = workspace.history;
  return { thread: current.id, capture: isVisiting(workspace) ? (present?.id ?? null) : null };
}

/** Where the folder is, as an operation's answer. */
export function arrival(
  workspace: Workspace,
  effect: Partial<Pick<Arrival, "saved" | "changes" | "kept" | "conflicts">> = {},
): Arrival {
  const { current, present } = workspace.history;
  const warnings = gitWarnings(workspace);
  return {
    ...(warnings.length > 0 && { warnings }),
    thread: current.name,
    capture: present?.id ?? "",
    visiting: isVisiting(workspace),
    saved: null,
    changes: [],
    kept: [],
    ...effect,
  };
}
