import { commonAncestor } from "../../history/lineage.ts";
import type { Note } from "../../notes/anchor.ts";
import type { NoteChoice, NoteConflict } from "../../protocol/notes.ts";
import type { Author, CaptureRecord, NoteRevision } from "../../protocol/records.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { describeNote } from "./describe.ts";
import { nextRevision, takenFrom } from "./revise.ts";

export interface ShipTips {
  /** The two tips. */
  fork: CaptureRecord;
  parent: CaptureRecord;
  author: Author;
  /** By a note's id or a prefix of it. */
  choices?: Record<string, NoteChoice>;
}

export interface Reconciliation {
  /** For one capture on the fork. */
  revisions: NoteRevision[];
  /** The notes that both changed, and for which there is no choice yet. */
  conflicts: NoteConflict[];
}

/** Three-way. A text that is not chosen stays on its own thread, and among the note's revisions. */
export async function reconcileNotes(
  workspace: Workspace,
  { fork, parent, author, choices = {} }: ShipTips,
): Promise<Reconciliation> {
  const { revisions } = workspace.notes;
  const chosen = new Map(Object.entries(choices).map(([prefix, choice]) => [revisions.find(prefix), choice]));
  const base = await notesAt(workspace, commonAncestor(workspace.history, fork, parent));
  const ofFork = await notesAt(workspace, fork);
  const seen = { fork: revisionsSeen(workspace, fork), parent: revisionsSeen(workspace, parent) };
  const result: Reconciliation = { revisions: [], conflicts: [] };
  for (const [id, theirs] of await notesAt(workspace, parent)) {
    const ours = ofFork.get(id);
    if (!ours) {
      if (theirs.revision.state !== "removed") result.revisions.push(takenFrom(parent, theirs));
      continue;
    }
    const choice = sideAhead(base.get(id), ours, theirs, seen) ?? chosen.get(id);
    if (choice === "parent") result.revisions.push(takenFrom(parent, theirs));
    if (choice === "both") result.revisions.push(joined(ours.revision, theirs.revision, author));
    if (choice) continue;
    result.conflicts.push({
      note: id,
      fork: describeNote(workspace, ours),
      parent: describeNote(workspace, theirs),
    });
  }
  return result;
}

/** The side whose version already takes the other's into account. Undefined when both changed. */
function sideAhead(
  base: Note | undefined,
  fork: Note,
  parent: Note,
  seen: Record<"fork" | "parent", Set<string>>,
): NoteChoice | undefined {
  if (areEqual(fork, parent) || (base && areEqual(base, parent))) return "fork";
  if (base && areEqual(base, fork)) return "parent";
  // One side may have adopted the other's revision, and gone on from there.
  const forkKnows = seen.fork.has(parent.revision.revision);
  const parentKnows = seen.parent.has(fork.revision.revision);
  if (forkKnows === parentKnows) return undefined;
  return forkKnows ? "fork" : "parent";
}

function areEqual({ revision: a, anchor }: Note, { revision: b, anchor: other }: Note): boolean {
  if (a.state === "removed" && b.state === "removed") return true;
  return (
    a.text === b.text && a.kind === b.kind && a.state === b.state && anchor.attachedIn === other.attachedIn
  );
}

export function revisionsSeen(workspace: Workspace, tip: CaptureRecord): Set<string> {
  const { lineage } = workspace.notes;
  const seen = new Set<string>();
  for (let at: CaptureRecord | undefined = tip; at; at = lineage.parentOf(at)) {
    for (const { revision } of at.notes ?? []) seen.add(revision);
  }
  return seen;
}

function joined(fork: NoteRevision, parent: NoteRevision, author: Author): NoteRevision {
  const text = [...new Set([fork.text, parent.text])].join("\n\n");
  return nextRevision(fork, author, {
    text,
    state: [fork.state, parent.state].includes("open") ? "open" : "resolved",
  });
}
