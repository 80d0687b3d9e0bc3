import { describeNotes } from "../../agent/note-text.ts";
import { filesNotice } from "../../agent/notices.ts";
import { shorten } from "../../agent/shorten.ts";
import { diffTrees } from "../../files/trees.ts";
import { isAncestor } from "../../history/lineage.ts";
import type { CaptureRecord } from "../../protocol/records.ts";
import { notesInFile } from "../notes/for-agents.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { Conversation } from "./conversations.ts";

/** What another agent is told, through the answers of its hooks. */

/** Agents cut a hook's context short, or set it aside, at about 10,000 characters. */
const MAX_CHARACTERS = 4500;

/** How the files that an agent is about to work on differ from those that its last turn left. */
export function filesBriefing(
  { history, objects }: Workspace,
  lastTurn: CaptureRecord,
  now: CaptureRecord,
): string | undefined {
  const notice = filesNotice(diffTrees(objects, lastTurn.tree, now.tree));
  if (!notice) return undefined;
  const cause = isAncestor(history, lastTurn, now)
    ? "Files changed since your last turn."
    : "The folder was taken to another saved state, so the files changed, but your conversation was not rewound. " +
      "Some of your earlier edits may be gone.";
  return shorten(`Forkpoint: ${cause}\n${notice.text}`, MAX_CHARACTERS);
}

/** The notes on some files that the agent has not been handed yet. */
export async function notesBriefing(
  workspace: Workspace,
  conversation: Conversation,
  at: { capture: CaptureRecord; paths: string[] },
): Promise<string | undefined> {
  const found = await Promise.all(at.paths.map((path) => notesInFile(workspace, at.capture, path)));
  const notes = found.flat().filter(({ revision }) => !conversation.notes.has(revision));
  if (notes.length === 0) return undefined;
  for (const { revision } of notes) conversation.notes.add(revision);
  return shorten(`Forkpoint: this code has notes.\n${describeNotes(notes)}`, MAX_CHARACTERS);
}
