import { documentSkipReasons } from "../../protocol/documents.ts";
import type {
  Knowledge,
  knowledgeOperations,
  PassageHit,
  ThreadHit,
} from "../../protocol/operations/knowledge.ts";
import { count, shortId } from "../../protocol/phrases.ts";
import { authorName, changeLine, section, threadName, when } from "./phrases.ts";
import type { Printers } from "./printer.ts";
import { indent, line, lines, plain, style } from "./style.ts";

export const knowledgePrinters: Printers<typeof knowledgeOperations> = {
  addKnowledge: printChange,
  removeKnowledge: printChange,
  knowledge: (knowledge) =>
    lines(
      section("Sources:", knowledge.sources, line),
      section(`${count(knowledge.documents.length, "document")}:`, knowledge.documents, line),
      skipped(knowledge),
      pinned(knowledge),
    ) || "There is no knowledge yet. Add some with `forkpoint knowledge add PATH`.",
  searchKnowledge: (hits) => hits.map(printPassage).join("\n\n") || "No document matches.",
  searchHistory: (hits) => hits.map(printThread).join("\n\n") || "No thread matches.",
};

function printChange(knowledge: Knowledge): string {
  const { documents, sources } = knowledge;
  return lines(
    `Knowledge holds ${count(documents.length, "document")} from ${count(sources.length, "source")}.`,
    skipped(knowledge),
    pinned(knowledge),
  );
}

function skipped(knowledge: Knowledge): string {
  return section(
    "Skipped:",
    knowledge.skipped,
    ({ path, reason }) => `${line(path)} ${style.dim(`(${documentSkipReasons[reason]})`)}`,
  );
}

function pinned({ pinned: thread }: Knowledge): string {
  if (thread === undefined) return "";
  return `${threadName(thread)} is pinned to the knowledge of its fork point. For today's, fork it with --knowledge current.`;
}

function printPassage({ path, line: number, text }: PassageHit): string {
  return `${style.bold(`${line(path)}:${number}`)}\n${indent(plain(text))}`;
}

function printThread({ thread, decided, matches, files }: ThreadHit): string {
  const fate = decided ? `, ${thread.status} by ${authorName(decided.author)} ${when(decided.time)}` : "";
  const diff =
    thread.base && thread.tip ? ` (forkpoint diff ${shortId(thread.base)} ${shortId(thread.tip)})` : "";
  const body = lines(
    thread.reason && `${style.dim("reason:")} ${line(thread.reason.replace(/\s+/g, " "), 500)}`,
    ...matches
      .filter(({ kind }) => kind !== "reason" && kind !== "name")
      .map(({ kind, excerpt }) => `${style.dim(`${kind}:`)} ${line(excerpt)}`),
    section(`Changed ${count(files.length, "file")}${diff}:`, files, changeLine),
  );
  return lines(
    `${threadName(thread.name)}  ${style.dim(`started by ${authorName(thread.author)} ${when(thread.created)}${fate}`)}`,
    indent(body),
  );
}
