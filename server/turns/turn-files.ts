import { entryAt } from "../files/trees.ts";
import type { Thread } from "../history/thread.ts";
import { Failure } from "../protocol/errors.ts";
import type { CaptureRecord } from "../protocol/records.ts";
import type { ObjectId, Snapshot } from "../protocol/snapshot.ts";
import type { Sandbox } from "../sandbox/adapter.ts";
import { blobId } from "../store/objects.ts";
import { always, captureFolder, capturePending } from "../workspace/capture-folder.ts";
import { type CaptureDetails, nextCapture } from "../workspace/records.ts";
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
  /** Sees to it that a capture holds these bytes of a file, or fails. */
  preserve(path: string, bytes: Uint8Array): Promise<void>;
  /** Makes a capture, changes or not. */
  capture(details: CaptureDetails): Promise<CaptureRecord>;
  /** Captures the person's work, unsaved text included. What changes from then on is the agent's. */
  handToAgent(): Promise<void>;
  /** Captures the agent's work as a step. What changes from then on is the person's. */
  handToPerson(): Promise<void>;
}

/** Each of these takes the folder's queue only for as long as a capture takes. */
export function folderSite(workspace: Workspace, sandbox: Sandbox, turn: RunningTurn): Site {
  const { directory, history, objects, queue } = workspace;
  let unsaved: string[] = [];
  const settle = async (): Promise<CaptureRecord> =>
    (await queue.run(() => capturePending(workspace))).capture;
  return {
    sandbox,
    tip: () => history.present,
    unsaved: () => unsaved,
    settle,
    async preserve(path, bytes) {
      // Putting them again mends a damaged copy.
      const id = objects.putBlob(bytes);
      await objects.flush();
      if (holds(workspace, history.present, path, id)) return;
      // The watcher may have missed the change.
      await queue.run(() => directory.doubt(path));
      if (holds(workspace, await settle(), path, id)) return;
      throw new Failure(
        "conflict",
        `${path} could not be captured as it is, so it was left alone.`,
        "Read it again.",
      );
    },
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
  const record = async (snapshot: Snapshot, details: CaptureDetails): Promise<CaptureRecord> => {
    const inTurn = { turn: turn.id, ...details };
    const [capture] = await workspace.record(() => [nextCapture(workspace, thread, snapshot, inTurn)]);
    return capture;
  };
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
    async preserve(path, bytes) {
      if (!holds(workspace, workspace.history.capture(thread.tip), path, blobId(bytes))) await settle();
    },
    capture: async (details) => record(await sandbox.snapshot(), details),
    handToAgent: () => Promise.resolve(),
    handToPerson: () => settle().then(() => undefined),
  };
}

function holds(
  { objects }: Workspace,
  capture: CaptureRecord | undefined,
  path: string,
  id: ObjectId,
): boolean {
  return capture !== undefined && entryAt(objects, capture.tree, path)?.id === id;
}
