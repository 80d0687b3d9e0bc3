import * as z from "zod";
import type { SkippedDocument } from "../documents.ts";
import { limits } from "../limits.ts";
import { answers, operation } from "../operation.ts";
import { threadParam } from "../params.ts";
import type { Author } from "../records.ts";
import type { FileChange } from "../snapshot.ts";
import type { ThreadInfo } from "../views.ts";

const sourceParam = z
  .string()
  .min(1)
  .max(limits.path)
  .refine((path) => !path.includes("\0"), "A path holds no NUL character")
  .describe("a document or a folder: absolute, or relative to the workspace");

const searchParams = {
  query: z.string().max(limits.label).regex(/\S/, "A query cannot be empty").describe("words, or a question"),
  limit: z.number().int().min(1).max(100).describe("how many results at most").default(10),
};

export const knowledgeOperations = {
  addKnowledge: operation({
    summary: "Add a document or a folder of documents to what the agent can search.",
    effect: "adds",
    params: { path: sourceParam },
    value: answers<Knowledge>(),
    cli: { verb: "knowledge add", arguments: ["path"] },
  }),
  removeKnowledge: operation({
    summary: "Take a source out of knowledge from now on. Forks that are pinned to it keep it.",
    effect: "adds",
    params: { path: sourceParam },
    value: answers<Knowledge>(),
    cli: { verb: "knowledge remove", arguments: ["path"] },
  }),
  knowledge: operation({
    summary: "List the documents that a thread's agent can search.",
    effect: "reads",
    params: { thread: threadParam.optional() },
    value: answers<Knowledge>(),
    cli: { verb: "knowledge list", arguments: ["thread"] },
  }),
  searchKnowledge: operation({
    summary: "Search the documents, as a thread's agent would.",
    effect: "reads",
    params: { ...searchParams, thread: threadParam.optional() },
    value: answers<PassageHit[]>(),
    cli: { verb: "knowledge search", arguments: ["query"] },
    mcp: true,
  }),
  searchHistory: operation({
    summary:
      "Search the prompts, answers, notes, code and drop reasons of all threads, abandoned ones included.",
    effect: "reads",
    params: searchParams,
    value: answers<ThreadHit[]>(),
    cli: { verb: "search", arguments: ["query"] },
    mcp: true,
  }),
};

/** One revision. Paths are relative to the workspace, or absolute if they lie outside. */
export interface Knowledge {
  /** Null before anything was added. */
  revision: string | null;
  sources: string[];
  documents: string[];
  skipped: SkippedDocument[];
  /** The name of the thread in question, if it is pinned to an earlier revision than the latest. */
  pinned?: string;
}

export interface PassageHit {
  path: string;
  line: number;
  /** The Markdown heading that it stands under, or nothing. */
  heading: string;
  text: string;
  score: number;
}

export interface ThreadHit {
  thread: ThreadInfo;
  /** Who dropped or shipped it, and when. */
  decided?: { author: Author; time: number };
  /** Best first. */
  matches: RecordMatch[];
  /** Its own work: the diff from `thread.base` to `thread.tip`, without what git changed. */
  files: FileChange[];
  score: number;
}

export interface RecordMatch {
  kind: "reason" | "name" | "prompt" | "note" | "label" | "answer" | "code";
  /** One line of plain text. */
  excerpt: string;
  author: Author;
  time: number;
}
