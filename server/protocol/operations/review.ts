import { z } from "zod";
import type { NoteInfo } from "../notes.ts";
import { answers, operation } from "../operation.ts";
import { labelParam, pathParam } from "../params.ts";
import type { Author } from "../records.ts";
import type { FileChange } from "../snapshot.ts";
import type { Arrival } from "../views.ts";

export const hunksParam = z.array(z.string().min(4)).describe("a hunk's id, or the start of it");

const choice = {
  hunks: hunksParam.optional(),
  paths: z.array(pathParam).describe("all hunks of this file or folder").optional(),
  all: z.boolean().describe("every pending hunk").optional(),
};

export const reviewOperations = {
  review: operation({
    summary: "List the hunks that agents wrote, and that you have not kept, undone or committed.",
    effect: "reads",
    params: {
      paths: z.array(pathParam).describe("only these files or folders").optional(),
      brief: z.boolean().describe("leave out the hunks' text").optional(),
      unsaved: z.base64().describe("the bytes that an editor holds for the one file in `paths`").optional(),
    },
    value: answers<Review>(),
    cli: { verb: "review", arguments: ["paths"], flags: { unsaved: null } },
  }),

  accept: operation({
    summary: "Keep pending hunks. No file is written.",
    effect: "adds",
    params: choice,
    value: answers<Decided>(),
    cli: { verb: "accept", arguments: ["hunks"], flags: { paths: "--path" } },
  }),

  reject: operation({
    summary: "Undo pending hunks, as a new capture. The agent is told with its next prompt.",
    effect: "rewrites",
    params: { ...choice, reason: labelParam.describe("why, for the agent").optional() },
    value: answers<Decided & Arrival>(),
    cli: { verb: "reject", arguments: ["hunks"], flags: { paths: "--path" } },
  }),
};

export interface Review {
  /** By path, and then by line. */
  hunks: HunkInfo[];
  /** The turns that the hunks name, by id. */
  turns: Record<string, { prompt: string; agent: Author }>;
}

export interface HunkInfo {
  /** It stays the same until the hunk's own lines change. */
  id: string;
  path: string;
  /** Its first line, from 1. A hunk that only removed lines lies before this one. */
  line: number;
  removed: string;
  added: string;
  /** How many lines those two have. */
  lines: { removed: number; added: number };
  /** The ids of the turns that wrote it, oldest first. */
  turns: string[];
  /** What agents did to its file. */
  status: FileChange["status"];
  /** It stands for the whole file, which was deleted, or changed other than by lines of text. */
  whole?: true;
  /** It appeared during an outside agent's turn, in a file that none of its tools named. */
  uncertain?: true;
  /** The open constraint notes on the code that it changes. */
  constraints?: NoteInfo[];
}

export interface Decided {
  /** How many hunks were kept or undone, and how many are still pending. */
  hunks: number;
  pending: number;
}
