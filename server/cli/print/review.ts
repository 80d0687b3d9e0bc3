import { type NoteInfo, spotTitle } from "../../protocol/notes.ts";
import type { Decided, HunkInfo, Review, reviewOperations } from "../../protocol/operations/review.ts";
import { count, joined, noteTitle } from "../../protocol/phrases.ts";
import { arrivalLines, authorName } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { line, lines, plain, style } from "./style.ts";

export const reviewPrinters: Printers<typeof reviewOperations> = {
  review: ({ hunks, turns }, { brief }) => {
    if (hunks.length === 0) return "No hunks are pending.";
    const files = new Set(hunks.map(({ path }) => path)).size;
    const printed = hunks.map((hunk) => hunkLines(hunk, turns)).join(brief ? "\n" : "\n\n");
    return `${printed}\n\n${count(hunks.length, "hunk")} pending in ${count(files, "file")}.`;
  },
  accept: (decided) => decision("Kept", decided),
  reject: (decided) => lines(decision("Undid", decided), decided.hunks > 0 && arrivalLines(decided)),
};

function decision(verb: string, { hunks, pending }: Decided): string {
  return `${verb} ${count(hunks, "hunk")}. ${pending > 0 ? `${pending} still pending.` : "None is pending."}`;
}

export function hunkLines(hunk: HunkInfo, turns: Review["turns"] = {}): string {
  const place = hunk.whole ? line(hunk.path) : `${line(hunk.path)}:${hunk.line}`;
  const marks = [
    hunk.status !== "modified" && hunk.status,
    hunk.whole && hunk.status !== "deleted" && "whole file",
    hunk.uncertain && "uncertain: no tool named this file",
  ];
  const side = (text: string, sign: string): string =>
    text &&
    plain(text)
      .replace(/\n$/, "")
      .split("\n")
      .map((each) => `  ${sign}${each}`)
      .join("\n");
  return lines(
    `${style.yellow(hunk.id)}  ${style.bold(place)}  ${style.dim(joined(...marks))}`.trimEnd(),
    ...hunk.turns
      .flatMap((turn) => turns[turn] ?? [])
      .map(({ agent, prompt }) => style.dim(`  ${authorName(agent)}: ${line(prompt, 100)}`)),
    ...(hunk.constraints ?? []).map((note) => `  ${constraintLine(note)}`),
    style.red(side(hunk.removed, "-")),
    style.green(side(hunk.added, "+")),
  );
}

export function constraintLine(note: NoteInfo): string {
  return style.yellow(line(`Changes ${spotTitle(note)}, which has a constraint: ${noteTitle(note, 200)}`));
}
