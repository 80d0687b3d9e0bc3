/** What any agent is told with a prompt: which files changed under it, and the thread's notes. */
import { filesNotice } from "../../agent/notices.ts";
import { differences } from "../../files/differences.ts";
import { eventsBetween, undoneHunks } from "../../history/lineage.ts";
import type { Thread } from "../../history/thread.ts";
import type { Note } from "../../notes/anchor.ts";
import type { NoticeBody } from "../../protocol/conversation.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import type { FileChange, ObjectId } from "../../protocol/snapshot.ts";
import type { ManagedTurn } from "../../turns/managed-turn.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";

/** The open notes that have a place in the thread's files. */
export async function placedNotes({ workspace, thread }: ManagedTurn): Promise<Note[]> {
  const notes = await notesAt(workspace, workspace.history.capture(thread.tip));
  return [...notes.values()].filter(({ revision, anchor }) => revision.state === "open" && !anchor.lost);
}

/** What anyone but the agent did to a thread's files since the model was last told, or since its first prompt. */
export async function changesNotice(workspace: Workspace, thread: Thread): Promise<NoticeBody | undefined> {
  const { history } = workspace;
  const quiet = quietUntil.get(thread);
  const events = eventsBetween(history, quiet ?? thread.root, thread.head);
  const told = events.findLastIndex(({ kind, label }) => kind === "notice" && label === "files");
  const since = told >= 0 ? told : quiet ? 0 : events.findIndex(({ kind }) => kind === "prompt");
  if (since < 0) return undefined;
  const captures = events.slice(since + 1).filter((event) => event.type === "capture");
  if (captures.every((capture) => !isOthersChange(capture) && !capture.undone)) {
    quietUntil.set(thread, thread.head);
    return undefined;
  }
  return filesNotice(await othersChanges(workspace, captures), undoneHunks(history, captures));
}

/** For each thread, an event up to which there was nothing left to tell, so that no turn reads a long thread again. */
const quietUntil = new WeakMap<Thread, string | null>();

async function othersChanges(
  { history, objects }: Workspace,
  captures: CaptureRecord[],
): Promise<FileChange[]> {
  const net = new Map<string, { before?: ObjectId; after?: ObjectId }>();
  for (const event of captures.filter(isOthersChange)) {
    for (const { path, before, after } of (await differences(objects, history.captureBefore(event), event))
      .changes) {
      const earlier = net.get(path);
      // Only if the agent did not touch the file in between can two changes cancel out.
      net.set(path, {
        before: earlier && earlier.after === before?.id ? earlier.before : before?.id,
        after: after?.id,
      });
    }
  }
  return [...net]
    .filter(([, { before, after }]) => before !== after)
    .map(([path, { before, after }]) => ({
      path,
      status: before ? (after ? "modified" : "deleted") : "added",
    }));
}

/** The capture that ends an interrupted turn holds whatever happened while no host ran. */
function isOthersChange({ kind, outcome, changed }: CaptureRecord): boolean {
  return changed > 0 && kind !== "step" && (kind !== "turn" || outcome?.status === "interrupted");
}
