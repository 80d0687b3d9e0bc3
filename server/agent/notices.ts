import type { Message, NoticeBody } from "../protocol/conversation.ts";
import type { FileChange } from "../protocol/snapshot.ts";
import { describeNotes, unreadNotes } from "./note-text.ts";
import type { FileNote } from "./tool-environment.ts";

const LISTED_CHANGES = 100;

export function filesNotice(changes: readonly FileChange[]): NoticeBody | undefined {
  if (changes.length === 0) return undefined;
  const lines = changes
    .slice(0, LISTED_CHANGES)
    .map(({ path, status }) => `${status}: ${JSON.stringify(path)}`);
  if (changes.length > LISTED_CHANGES) lines.push(`and ${changes.length - LISTED_CHANGES} more`);
  const lead = "These files changed outside your own calls, so what you saw of them earlier is out of date.";
  return { topic: "files", text: `<files_changed>\n${lead}\n${lines.join("\n")}\n</files_changed>` };
}

export function notesNotice(
  notes: readonly FileNote[],
  messages: readonly Message[],
): NoticeBody | undefined {
  const unread = unreadNotes(notes, messages);
  if (unread.length === 0) return undefined;
  return { topic: "notes", text: describeNotes(unread), notes: unread.map(({ revision }) => revision) };
}
