/** Pieces of output that several verbs share. */
import { authorName as fullName, count, shortId } from "../../protocol/phrases.ts";
import type { Author } from "../../protocol/records.ts";
import { type FileChange, type SkippedPath, skipReasons } from "../../protocol/snapshot.ts";
import type { Arrival, Warning } from "../../protocol/views.ts";
import { line, lines, plain, style } from "./style.ts";

const LISTED = 20;

export function id(full: string): string {
  return style.yellow(shortId(full));
}

export function threadName(name: string): string {
  return style.cyan(line(name));
}

export function authorName(author: Author): string {
  if (author.type === "git") return "git";
  return author.type === "person" && !author.owner ? "you" : line(fullName(author));
}

/** In local time: `2026-03-01 14:05`. */
export function when(time: number, { seconds = false } = {}): string {
  const local = new Date(time - new Date(time).getTimezoneOffset() * 60_000);
  return local
    .toISOString()
    .slice(0, seconds ? 19 : 16)
    .replace("T", " ");
}

export function changeLine({ path, status }: FileChange): string {
  const mark = { added: style.green("A"), modified: style.yellow("M"), deleted: style.red("D") }[status];
  return `${mark} ${line(path)}`;
}

export function skipLine({ path, reason }: SkippedPath): string {
  return `${line(path)} ${style.dim(`(${skipReasons[reason]})`)}`;
}

/** A heading and the first of its items, or nothing when there are none. `--json` has them all. */
export function section<Item>(heading: string, items: Item[], print: (item: Item) => string): string {
  if (items.length === 0) return "";
  const rest = items.length - LISTED;
  return lines(
    heading,
    ...items.slice(0, LISTED).map((item) => `  ${print(item)}`),
    rest > 0 && style.dim(`  and ${rest.toLocaleString("en")} more`),
  );
}

export function whereabouts({
  thread,
  capture,
  visiting,
}: Pick<Arrival, "thread" | "capture" | "visiting">): string {
  return visiting
    ? `Visiting ${id(capture)} from ${threadName(thread)}.`
    : `On ${threadName(thread)} at ${id(capture)}.`;
}

/** What an operation did to the folder. */
export function arrivalLines(arrival: Arrival): string {
  return lines(
    arrival.saved && `Your edits are captured as ${id(arrival.saved)}.`,
    section(`Changed ${count(arrival.changes.length, "file")}:`, arrival.changes, changeLine),
    section("Left alone:", arrival.kept, skipLine),
    section("Both sides changed these, so resolve them before you commit:", arrival.conflicts ?? [], (path) =>
      style.red(line(path)),
    ),
    arrival.capture && whereabouts(arrival),
    arrival.notice && line(arrival.notice),
    // That of fetched files was given before they came.
    ...(arrival.warnings ?? []).filter(({ code }) => code !== "fetched_files").map(warningLine),
  );
}

export function warningLine({ message, hint = "" }: Warning): string {
  return `${style.yellow("warning:")} ${plain(`${message} ${hint}`).trim()}`;
}
