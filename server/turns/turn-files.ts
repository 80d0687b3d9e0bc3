import { editTree, entryAt } from "../files/trees.ts";
import { Failure } from "../protocol/errors.ts";
import type { Author, CaptureRecord } from "../protocol/records.ts";
import type { ObjectId, Snapshot } from "../protocol/snapshot.ts";
import type { Sandbox } from "../sandbox/adapter.ts";
import { blobId } from "../store/objects.ts";
import { latestAutoCapture, recordAutoCapture } from "../workspace/auto-capture.ts";
import { always, type LockedFolder } from "../workspace/locked-folder.ts";
import { type CaptureDetails, countAhead, nextCapture } from "../workspace/records.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Turn } from "./turn.ts";

/** Where a managed turn works, and how what happens there is captured. */
export interface TurnFiles {
  sandbox: Sandbox;
  /** The latest capture of these files. */
  tip(): CaptureRecord | undefined;
  /** Captures any changes as their author's work, and returns the capture that holds them. */
  capturePending(): Promise<CaptureRecord>;
  /** Makes a capture, changes or not. */
  capture(details: CaptureDetails): Promise<CaptureRecord>;
  /** Sees to it that a capture holds these bytes of a file, or fails. */
  preserve(path: string, bytes: Uint8Array, isOwnWork: boolean): Promise<void>;
}

export function turnFiles(turn: Turn, sandbox: Sandbox): TurnFiles {
  return sandbox.kind === "workspace" ? folderFiles(turn, sandbox) : scratchFiles(turn, sandbox);
}

/** Each of these holds the folder's lock only for as long as a capture takes. */
function folderFiles({ workspace, author }: Turn, sandbox: Sandbox): TurnFiles {
  const { history, objects } = workspace;
  return {
    sandbox,
    tip: () => history.present,
    capturePending: () => workspace.lock(async (folder) => (await folder.capturePending()).capture),
    capture: (details) =>
      workspace.lock(async (folder) => (await folder.capture(details, { when: always })).capture),
    async preserve(path, bytes, isOwnWork) {
      // Storing the bytes again mends a damaged copy.
      const id = objects.putBlob(bytes);
      await objects.flush();
      if (holds(workspace, history.present, path, id)) return;
      // One step stays one capture on the thread, however often it edits a file.
      if (isOwnWork) return workspace.lock((folder) => keepVersion(folder, path, id, author));
      const { capture } = await workspace.lock((folder) => {
        // The watcher may have missed the change.
        folder.invalidate(path);
        return folder.capturePending();
      });
      if (holds(workspace, capture, path, id)) return;
      throw new Failure(
        "conflict",
        `${path} could not be captured as it is, so it was left alone.`,
        "Read it again.",
      );
    },
  };
}

/** Nobody else touches a scratch sandbox, so every change there is the agent's. */
function scratchFiles({ workspace, thread, id, author }: Turn, sandbox: Sandbox): TurnFiles {
  const tip = (): CaptureRecord | undefined => workspace.history.capture(thread.tip);
  const record = async (snapshot: Snapshot, details: CaptureDetails): Promise<CaptureRecord> => {
    await countAhead(workspace, workspace.history.event(thread.head), snapshot);
    const [capture] = await workspace.record(() => [
      nextCapture(workspace, thread, snapshot, { turn: id, ...details }),
    ]);
    return capture;
  };
  const capturePending = async (): Promise<CaptureRecord> => {
    const snapshot = await sandbox.snapshot();
    const last = tip();
    return last?.tree === snapshot.tree ? last : record(snapshot, { kind: "step", author });
  };
  return {
    sandbox,
    tip,
    capturePending,
    capture: async (details) => record(await sandbox.snapshot(), details),
    async preserve(path, bytes) {
      if (!holds(workspace, tip(), path, blobId(bytes))) await capturePending();
    },
  };
}

async function keepVersion(folder: LockedFolder, path: string, id: ObjectId, author: Author): Promise<void> {
  const { history, objects } = folder.workspace;
  const before = latestAutoCapture(folder.workspace) ?? history.present;
  if (!before) return;
  const { tree, manifest } = before;
  const mode = entryAt(objects, tree, path)?.mode === "executable" ? "executable" : "file";
  await recordAutoCapture(
    folder,
    { tree: await editTree(objects, tree, new Map([[path, { id, mode }]])), manifest },
    author,
  );
}

function holds(
  { objects }: Workspace,
  capture: CaptureRecord | undefined,
  path: string,
  id: ObjectId,
): boolean {
  return capture !== undefined && entryAt(objects, capture.tree, path)?.id === id;
}
