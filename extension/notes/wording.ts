import * as vscode from "vscode";
import { foundBy, type NoteInfo } from "../../server/protocol/notes.ts";
import { joined } from "../../server/protocol/phrases.ts";

export const noteKinds: Record<NoteInfo["kind"], { title: string; meaning: string; icon: string }> = {
  rationale: { title: "Rationale", meaning: "why the code is as it is", icon: "lightbulb" },
  constraint: { title: "Constraint", meaning: "what must stay true", icon: "law" },
  todo: { title: "To-do", meaning: "what is left to do", icon: "checklist" },
};

/** A note's Markdown. It is untrusted, so it runs no command and holds no HTML; nor does it load images. */
export function markdownOf({ text }: NoteInfo): vscode.MarkdownString {
  return new vscode.MarkdownString(text.replaceAll("![", "!\u200b["));
}

/** What a person should know of a note's state, beyond its text. */
export function conditionOf({ status, state, review, extracted }: NoteInfo): string {
  return joined(
    state !== "open" && state,
    status === "orphaned" && "orphaned",
    review && "its code changed much",
    !!extracted?.length && `extracted: ${extracted.join(", ")}`,
  );
}

export function originOf({ origin, status, found }: NoteInfo): string {
  return joined(`written on ${origin}`, status === "anchored" && found !== "author" && foundBy[found]);
}

/** For the `when` clauses of menus. */
export function flagsOf({ state, status, review, thread }: NoteInfo): string {
  return thread === undefined ? `note ${state} ${status}${review ? " review" : ""}` : "note elsewhere";
}
