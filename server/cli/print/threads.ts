import type { threadOperations } from "../../protocol/operations/threads.ts";
import type { ThreadInfo } from "../../protocol/views.ts";
import { arrivalLines, id, section, threadName, when } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { columns, line, lines, style } from "./style.ts";

export const threadPrinters: Printers<typeof threadOperations> = {
  threads: (threads) => drawThreads(threads) || "Every thread is abandoned. See them with --all.",
  newThread: ({ name }) => `Started ${threadName(name)}.`,
  fork: (forked) =>
    lines(
      `Forked ${threadName(forked.name)} from ${id(forked.base)}${forked.thread === forked.name ? "" : ", in the background"}.`,
      arrivalLines(forked),
    ),
  rename: ({ name, title }, given) =>
    given.name
      ? `Renamed to ${threadName(name)}.`
      : `${threadName(name)} has the title "${line(title ?? "")}".`,
  drop: ({ name }) =>
    `Dropped ${threadName(name)}. It is kept whole, and \`forkpoint reopen\` brings it back.`,
  ship: (shipped) =>
    lines(
      `Shipped ${threadName(shipped.shipped)}.`,
      shipped.abandoned.length > 0 &&
        `Abandoned, and kept whole: ${shipped.abandoned.map(threadName).join(", ")}.`,
      arrivalLines(shipped),
      section(
        "Your edits to these stay behind. To bring them, undo and ship with --keep-edits:",
        shipped.leftBehind ?? [],
        (path) => line(path),
      ),
    ),
  reopen: ({ name }) => `Reopened ${threadName(name)}.`,
};

/** Each fork under the thread that it left from, where that one is listed. */
function drawThreads(threads: ThreadInfo[]): string {
  const listed = new Set(threads.map((thread) => thread.id));
  const forksOf = new Map<string | null, ThreadInfo[]>();
  for (const thread of threads) {
    const parent = thread.parent !== null && listed.has(thread.parent) ? thread.parent : null;
    forksOf.set(parent, [...(forksOf.get(parent) ?? []), thread]);
  }
  const rowsUnder = (parent: string, indent: string): string[][] =>
    (forksOf.get(parent) ?? []).flatMap((thread, index, { length }) => {
      const [branch, below] = index === length - 1 ? ["└─ ", "   "] : ["├─ ", "│  "];
      return [threadRow(thread, indent + branch), ...rowsUnder(thread.id, indent + below)];
    });
  return columns(
    (forksOf.get(null) ?? []).flatMap((thread) => [threadRow(thread, ""), ...rowsUnder(thread.id, "")]),
  );
}

function threadRow(thread: ThreadInfo, indent: string): string[] {
  const states = [
    thread.status !== "active" && thread.status,
    thread.running && "running",
    thread.alternativeOf && "alternative",
    thread.settings.stub && "stub",
  ];
  return [
    `${thread.current ? style.green("*") : " "} ${style.dim(indent)}${threadName(thread.name)}`,
    thread.tip ? id(thread.tip) : "",
    style.dim(when(thread.updated)),
    states.filter(Boolean).join(", "),
    line(thread.reason ?? thread.title ?? "", 60),
  ];
}
