import {
  type CodeHistory,
  type CommitInfo,
  foundBy,
  type LineOrigin,
  type NoteDetails,
  type NoteInfo,
  type Provenance,
  type Spot,
  spotTitle,
} from "../../protocol/notes.ts";
import type { noteOperations } from "../../protocol/operations/notes.ts";
import { captureTitle } from "../../protocol/phrases.ts";
import { authorName, id, threadName, when } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, indent, line, lines, plain, style } from "./style.ts";

export const notePrinters: Printers<typeof noteOperations> = {
  addNote: confirmation("Added"),
  notes: (notes) =>
    notes.map(noteBlock).join("\n\n") || "No notes. Add one with `forkpoint note add PATH:LINE TEXT`.",
  showNote: details,
  editNote: confirmation("Edited"),
  resolveNote: confirmation("Resolved"),
  reopenNote: confirmation("Reopened"),
  removeNote: (note) => `Removed the note ${id(note.id)}. \`forkpoint undo\` brings it back.`,
  attachNote: confirmation("Attached"),
  confirmNote: confirmation("Confirmed"),
  adoptNote: confirmation("Adopted"),
  symbolHistory: history,
  fileHistory: history,
  why: ({ text, written, commit }) =>
    lines(style.dim(line(text.trim(), 120)), commit ? committed(commit) : captured(written)),
};

function committed({ id: commit, author, time, subject }: CommitInfo): string {
  return lines(
    `Committed by ${line(author)} in ${style.yellow(commit.slice(0, 7))}, ${when(time)}.`,
    indented(subject),
  );
}

function captured(written: LineOrigin["written"]): string {
  if (!written) return "No capture holds this line yet.";
  const { capture, thread, prompt } = written;
  return lines(
    `${verbOf(written)} in ${id(capture.id)} on ${threadName(thread)}, ${when(capture.time)}.`,
    indented(prompt ?? capture.label ?? ""),
  );
}

function confirmation(verb: string): (note: NoteInfo) => string {
  return (note) =>
    `${verb} the note ${id(note.id)}${note.status === "orphaned" ? "," : " on"} ${anchorLine(note)}.`;
}

function noteBlock(note: NoteInfo): string {
  const marks = [
    note.thread !== undefined && `only on ${threadName(note.thread)}`,
    note.state !== "open" && note.state,
    note.review && style.yellow("review: check that it still applies"),
  ];
  return lines(
    [id(note.id), anchorLine(note), ...marks].filter(Boolean).join("  "),
    indented(note.text),
    style.dim(`  ${note.kind}, by ${authorName(note.author)} on ${line(note.origin)}`),
    note.extracted && style.dim(`  split off: ${line(note.extracted.join(", "))}`),
    ...(note.candidates ?? []).map((spot) => style.dim(`  may be ${spotLine(spot)}`)),
  );
}

function details({ threads, revisions }: NoteDetails): string {
  return lines(
    ...revisions.map(
      ({ capture, thread, author, kind, state, text }) =>
        `${kind}, ${state}, by ${authorName(author)} in capture ${id(capture.id)} on ${threadName(thread)}  ${style.dim(when(capture.time))}\n${indented(text)}\n`,
    ),
    style.bold("On each thread"),
    columns(
      threads.map(({ name, current, status, note }) => [
        `${current ? style.green("*") : " "} ${threadName(name)}${status === "abandoned" ? style.dim(" (abandoned)") : ""}`,
        note.state,
        note.state === "removed" ? "" : anchorLine(note),
        note.status === "anchored" ? style.dim(foundBy[note.found]) : "",
      ]),
    ),
  );
}

function history({ subject, changes }: CodeHistory): string {
  const rows = changes.map(({ capture, thread, change, after, before, prompt }) => [
    id(capture.id),
    style.dim(when(capture.time)),
    capture.kind === "auto" ? "" : threadName(thread),
    authorName(capture.author),
    before && after && change !== "edited" ? `${change} from ${spotLine(before)}` : change,
    line(captureTitle({ kind: capture.kind, label: prompt ?? capture.label }), 60),
  ]);
  const listed = columns(rows)
    .split("\n")
    .map((row, at) => lines(row, plain(changes[at]?.patch ?? "")));
  return lines(
    style.bold(spotLine(subject)),
    ...(changes.length > 0 ? listed : ["No capture holds it yet."]),
  );
}

function verbOf({ capture }: Provenance): string {
  if (capture.parent === null) return "Already there";
  return capture.kind === "git" ? "Brought by git" : `Written by ${authorName(capture.author)}`;
}

function anchorLine(note: NoteInfo): string {
  return note.status === "orphaned" ? `${style.red("orphaned")} from ${spotLine(note)}` : spotLine(note);
}

function spotLine(spot: Spot): string {
  if (spot.symbol === null) return line(spotTitle(spot));
  return line(`${spotTitle(spot)} (${spot.path}${spot.line === null ? "" : `:${spot.line}`})`);
}

function indented(text: string): string {
  return indent(plain(text.trimEnd()));
}
