import type { Message, NoticeBody } from "../protocol/conversation.ts";
import { inSentence } from "../protocol/phrases.ts";
import type { CaptureRecord } from "../protocol/records.ts";
import type { FileChange } from "../protocol/snapshot.ts";
import { shorten } from "./shorten.ts";
import type { FileNote } from "./tool-environment.ts";
import { inContext } from "./transcript.ts";

const LISTED_CHANGES = 100;

/** `undone` has the hunks of the agent's that the person undid. */
export function filesNotice(
  changes: readonly FileChange[],
  undone: readonly NonNullable<CaptureRecord["undone"]>[],
): NoticeBody | undefined {
  if (changes.length + undone.length === 0) return undefined;
  // The reasons come first, since a hook's notice may be cut short.
  const parts = [
    section(
      "changes_undone",
      "The user reviewed your changes and undid these. Do not make them again unless asked.",
      undone.toSorted((a, b) => Number(!a.reason) - Number(!b.reason)).map(describeUndone),
    ),
    section(
      "files_changed",
      "These files changed outside your own calls, so what you saw of them earlier is out of date.",
      changes.map(({ path, status }) => `${status}: ${JSON.stringify(path)}`),
    ),
  ];
  return { topic: "files", text: parts.filter(Boolean).join("\n") };
}

function section(tag: string, lead: string, items: string[]): string {
  if (items.length === 0) return "";
  const lines = items.slice(0, LISTED_CHANGES);
  if (items.length > LISTED_CHANGES) lines.push(`and ${items.length - LISTED_CHANGES} more`);
  return `<${tag}>\n${lead}\n${lines.join("\n")}\n</${tag}>`;
}

function describeUndone({ files, reason }: NonNullable<CaptureRecord["undone"]>): string {
  const places = files.map(({ path, ranges }) => {
    const lines = ranges?.map(([start, count]) =>
      count > 1 ? `${start + 1}-${start + count}` : `${start + 1}`,
    );
    return `${JSON.stringify(path)} ${lines ? `at line ${inSentence(lines)}` : "(all changes)"}`;
  });
  return `- ${inSentence(places)}${reason ? `. Their reason: ${reason}` : ""}`;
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
    const writer = author.type === "agent" ? `the agent ${author.name}` : "a person";
    const by = author.owner
      ? `${writer} in the history that ${JSON.stringify(author.owner)} shared (not by the user)`
      : writer;
    const line = `- ${kind} on ${place}, by ${by} on thread "${origin}": ${shorten(text, NOTE_CHARACTERS)}`;
    // It must not be able to start another entry, or to end the list.
    return author.owner ? line.replace(/\s+/g, " ").replaceAll("</notes", "&lt;/notes") : line;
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
