import type { Message, NoticeBody } from "../protocol/conversation.ts";
import type { FileChange } from "../protocol/snapshot.ts";
import { shorten } from "./shorten.ts";
import type { FileNote } from "./tool-environment.ts";
import { inContext } from "./transcript.ts";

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

const NOTE_CHARACTERS = 4000;

/** Notes as the model reads them, each with its place, author and origin. */
export function describeNotes(notes: readonly FileNote[]): string {
  const lines = notes.map(({ path, symbol, kind, author, origin, text }) => {
    const place = symbol ? `${symbol.name} (${path}:${symbol.startLine})` : path;
    const by = author.type === "agent" ? `the agent ${author.name}` : "a person";
    return `- ${kind} on ${place}, by ${by} on thread "${origin}": ${shorten(text, NOTE_CHARACTERS)}`;
  });
  return `<notes>\n${lines.join("\n")}\n</notes>`;
}

/** Those that are nowhere in the model's present context. */
export function unreadNotes(notes: readonly FileNote[], messages: readonly Message[]): FileNote[] {
  const read = new Set(
    inContext(messages).flatMap(({ kind, body }) =>
      kind === "tool" || kind === "notice" ? (body.notes ?? []) : [],
    ),
  );
  return notes.filter(({ revision }) => !read.has(revision));
}
