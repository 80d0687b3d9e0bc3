import type { Message } from "../protocol/conversation.ts";
import { shorten } from "./shorten.ts";
import type { FileNote } from "./tool-environment.ts";
import { inContext } from "./transcript.ts";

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
