import type { Scan } from "../files/directory.ts";
import type { CaptureRecord } from "../protocol/records.ts";
import { scanFollowingGit } from "./git/follow.ts";
import { hasEdits, hasNewKnowledge } from "./pending-changes.ts";
import { captureHere } from "./position.ts";
import { lapsedProtection } from "./protection.ts";
import { type CaptureDetails, person } from "./records.ts";
import type { Workspace } from "./workspace.ts";

/** All of these run in the folder's queue. */

export interface FolderCapture {
  /** The capture that the folder is at now. */
  capture: CaptureRecord;
  /** False when nothing was new. */
  created: boolean;
  scan: Scan;
}

export interface CaptureOptions {
  signal?: AbortSignal;
  /** Whether the scan is worth a capture. By default it is when files changed. */
  when?: (scan: Scan) => boolean | Promise<boolean>;
}

export const always = (): boolean => true;

/** Captures pending edits where they were made: as the person's, or as a step of the turn that is acting. */
export function capturePending(workspace: Workspace, options: CaptureOptions = {}): Promise<FolderCapture> {
  const acting = workspace.turns.inFolder().find((turn) => turn.acting);
  const details: CaptureDetails = acting
    ? { kind: "step", author: acting.author }
    : { kind: workspace.history.present ? "edits" : "start", author: person };
  return captureFolder(workspace, details, options);
}

/** Makes a capture that names the latest knowledge, if none does, since a fork is pinned to what its capture names. */
export async function captureKnowledge(workspace: Workspace): Promise<FolderCapture | undefined> {
  if (!hasNewKnowledge(workspace)) return undefined;
  const details = { kind: "edits", author: person, label: "Knowledge changed" } as const;
  return captureFolder(workspace, details, { when: always });
}

export async function captureFolder(
  workspace: Workspace,
  details: CaptureDetails,
  { signal, when = (scan) => hasEdits(workspace, scan) }: CaptureOptions = {},
): Promise<FolderCapture> {
  const scan = await scanFollowingGit(workspace, signal);
  const lapsed = lapsedProtection(workspace, scan);
  const { present } = workspace.history;
  if (present && !(await when(scan))) {
    if (lapsed.length > 0) await workspace.record(() => lapsed);
    return { capture: present, created: false, scan };
  }
  const [capture] = await workspace.record(() => [...captureHere(workspace, scan, details), ...lapsed]);
  return { capture, created: true, scan };
}
