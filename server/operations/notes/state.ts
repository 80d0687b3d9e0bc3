import { Checkpoints } from "../../notes/checkpoints.ts";
import { Ledger } from "../../notes/ledger.ts";
import type { Lineage } from "../../notes/lineage.ts";
import type { NoteView } from "../../notes/note.ts";
import { Sources } from "../../notes/sources.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { version } from "../../protocol/version.ts";
import { unlessLost } from "../../store/lost.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { lineageOf } from "./lineage.ts";
import { Revisions } from "./revisions.ts";

export interface NotesState {
  sources: Sources;
  lineage: Lineage;
  ledger: Ledger;
  revisions: Revisions;
}

/** Captures come in bursts, and deriving between two of them would only be in their way. */
const QUIET_MS = 250;

export function notesOf(workspace: Workspace): NotesState {
  return workspace.state(createState);
}

/** Waits for anchors that are still being derived. */
export async function notesAt(workspace: Workspace, capture: CaptureRecord | undefined): Promise<NoteView> {
  const { ledger, revisions } = notesOf(workspace);
  return capture && !revisions.isEmpty ? ledger.notesAt(capture) : new Map();
}

/** Has each capture's anchors derived after it has answered, so that nobody waits for a long chain of them. */
export function keepNotesAnchored(workspace: Workspace): void {
  let latest: CaptureRecord | undefined;
  const { stopping } = workspace.activity;
  const timer = setTimeout(() => {
    if (!latest || stopping.aborted) return;
    workspace.inBackground("Re-anchoring notes", () =>
      notesAt(workspace, latest).catch((error: unknown) => {
        if (!stopping.aborted) throw error;
      }),
    );
  }, QUIET_MS).unref();
  workspace.onRecorded((records) => {
    const capture = records.findLast((record) => record.type === "capture");
    if (!capture) return;
    latest = capture;
    timer.refresh();
  });
}

function createState(workspace: Workspace): NotesState {
  const { objects, history, store, activity } = workspace;
  // A note outlives a damaged file as an orphan at worst. `verify` is what names the damage.
  const sources = new Sources((blob) => unlessLost(() => objects.readBlob(blob)));
  const lineage = lineageOf(workspace);
  const checkpoints = new Checkpoints(store.cachePath("notes"), `${version} ${history.purges.length}`);
  const ledger = new Ledger(sources, lineage, checkpoints, activity.stopping);
  return { sources, lineage, ledger, revisions: new Revisions(history) };
}
