import type { Scan } from "../../files/directory.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { capturePending } from "../../workspace/capture-folder.ts";
import { type Context, requireSandbox } from "../../workspace/context.ts";
import { saveUnsavedText } from "../../workspace/unsaved-text.ts";

/** The folder, with all of its work safely captured. It holds for as long as the folder's queue is held. */
export interface Departure {
  capture: CaptureRecord;
  scan: Scan;
  /** The capture that was made of pending edits. */
  saved: string | null;
  /** Paths whose editor text could not be saved. */
  unsaved: string[];
}

/** Gets the folder ready to be rewritten. Run it in the folder's queue. */
export function depart(context: Context): Promise<Departure> {
  requireFolder(context);
  return secureWork(context);
}

/** Fails unless this caller may rewrite the folder now. */
export function requireFolder({ workspace, client }: Context): void {
  requireSandbox(client, "workspace");
  workspace.turns.requireFolderFree();
}

/** Saves unsaved text and captures pending edits. Run it in the folder's queue. */
export async function secureWork({ workspace, signal }: Context): Promise<Departure> {
  const before = workspace.history.present;
  const unsaved = await saveUnsavedText(workspace, signal);
  const { capture, scan } = await capturePending(workspace, { signal });
  return { capture, scan, saved: capture === before ? null : capture.id, unsaved };
}
