/** What another agent is told, through the answers of its hooks. */
import { describeNotes, filesNotice } from "../../agent/notices.ts";
import { shorten } from "../../agent/shorten.ts";
import type { FileNote } from "../../agent/tool-environment.ts";
import { differences } from "../../files/differences.ts";
import type { History } from "../../history/history.ts";
import { isAncestor } from "../../history/lineage.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { notesAt } from "../../workspace/notes.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { notesForAgent } from "../notes/describe.ts";
import { type AgentConversation, lastTurnOf } from "./conversations.ts";

/** The files that a tool named or changed, and the capture that it left. */
export interface Touched {
  capture: CaptureRecord;
  paths: ReadonlySet<string>;
}

/** Agents cut a hook's context short, or set it aside, at about 10,000 characters. */
const MAX_CHARACTERS = 4500;

/** How the files that an agent is about to work on differ from those that its last turn left. */
export function filesBriefing(
  { history, objects }: Workspace,
  conversation: AgentConversation,
  now: CaptureRecord,
): string | undefined {
  const seen = lastSeenBy(history, conversation);
  const notice = seen && filesNotice(differences(objects, seen, now).changes);
  if (!notice) return undefined;
  const cause = isAncestor(history, seen, now)
    ? "Files changed since your last turn."
    : "The folder was taken to another saved state, so the files changed, but your conversation was not rewound. " +
      "Some of your earlier edits may be gone.";
  return shorten(`Forkpoint: ${cause}\n${notice.text}`, MAX_CHARACTERS);
}

/** The files as the agent left them. A turn that was broken off ends with edits that it never saw. */
function lastSeenBy(history: History, conversation: AgentConversation): CaptureRecord | undefined {
  const last = lastTurnOf(history, conversation);
  const before = last && history.captureBefore(last);
  return last?.changed === 0 && before?.kind === "edits" && before.turn === last.turn
    ? history.captureBefore(before)
    : last;
}

/** The notes on some files that the agent has not been handed yet. Those that do not fit wait for its next tool. */
export async function notesBriefing(
  workspace: Workspace,
  conversation: AgentConversation,
  { capture, paths }: Touched,
): Promise<string | undefined> {
  const open = [...(await notesAt(workspace, capture)).values()].filter(
    ({ revision, anchor }) => revision.state === "open" && paths.has(anchor.place.path),
  );
  const notes: FileNote[] = [];
  for (const note of notesForAgent(workspace, open)) {
    if (conversation.notes.has(note.revision)) continue;
    if (notes.length > 0 && describeNotes([...notes, note]).length > MAX_CHARACTERS) break;
    conversation.notes.add(note.revision);
    notes.push(note);
  }
  return notes.length > 0 ? `Forkpoint: this code has notes.\n${describeNotes(notes)}` : undefined;
}
