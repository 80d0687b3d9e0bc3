import type { Thread } from "../../history/thread.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { Sandbox } from "../../sandbox/adapter.ts";
import { always, captureFolder, capturePending } from "../workspace/capture-folder.ts";
import { type CaptureDetails, nextCapture } from "../workspace/new-records.ts";
import type { RunningTurn } from "../workspace/running-turns.ts";
import { saveUnsavedText } from "../workspace/unsaved-text.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Where a turn works, and how what happens there is captured. */
export interface Site {
  sandbox: Sandbox;
  /** The latest capture of its files. */
  tip(): CaptureRecord | undefined;
  /** The paths whose editor text could not be saved when the agent took over. */
  unsaved(): readonly string[];
  /** Captures any changes as the work of whoever has the files, and returns the capture that holds them. */
  settle(): Promise<CaptureRecord>;
  /** Makes a capture, changes or not. */
  capture(details: CaptureDetails): Promise<CaptureRecord>;
  /** Captures the person's work, unsaved text included. What changes from then on is the agent's. */
  handToAgent(): Promise<void>;
  /** Captures the agent's work as a step. What changes from then on is the person's. */
  handToPerson(): Promise<void>;
}

/** Each of these takes the folder's queue only for as long as a capture takes. */
export function folderSite(workspace: Workspace, sandbox: Sandbox, turn: RunningTurn): Site {
  const { queue } = workspace;
  let unsaved: string[] = [];
  return {
    sandbox,
    tip: () => workspace.history.present,
    unsaved: () => unsaved,
    settle: async () => (await queue.run(() => capturePending(workspace))).capture,
    capture: async (details) =>
      (await queue.run(() => captureFolder(workspace, details, { when: always }))).capture,
    handToAgent: () =>
      queue.run(async () => {
        unsaved = await saveUnsavedText(workspace);
        await capturePending(workspace);
        turn.acting = true;
      }),
    handToPerson: () =>
      queue.run(() => capturePending(workspace).finally(() => (turn.acting = false))).then(() => undefined),
  };
}

/** Nobody else touches a scratch sandbox, so every change there is the agent's. */
export function scratchSite(workspace: Workspace, sandbox: Sandbox, turn: RunningTurn, thread: Thread): Site {
  const record = async (
    snapshot: Awaited<ReturnType<Sandbox["snapshot"]>>,
    details: CaptureDetails,
  ): Promise<CaptureRecord> =>
    (
      await workspace.record(() => [nextCapture(workspace, thread, snapshot, { turn: turn.id, ...details })])
    )[0];
  const settle = async (): Promise<CaptureRecord> => {
    const snapshot = await sandbox.snapshot();
    const tip = workspace.history.capture(thread.tip);
    return tip?.tree === snapshot.tree ? tip : record(snapshot, { kind: "step", author: turn.author });
  };
  return {
    sandbox,
    tip: () => workspace.history.capture(thread.tip),
    unsaved: () => [],
    settle,
    capture: async (details) => record(await sandbox.snapshot(), details),
    handToAgent: () => Promise.resolve(),
    handToPerson: () => settle().then(() => undefined),
  };
}
