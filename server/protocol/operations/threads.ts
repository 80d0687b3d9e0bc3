import * as z from "zod";
import { limits } from "../limits.ts";
import type { NoteConflict } from "../notes.ts";
import { answers, operation } from "../operation.ts";
import {
  agentParam,
  chatOnlyParam,
  gitParam,
  knowledgeParam,
  labelParam,
  modelParam,
  modeParam,
  nameParam,
  targetParam,
  threadParam,
} from "../params.ts";
import type { FileChange } from "../snapshot.ts";
import type { Arrival, CaptureInfo, ThreadInfo } from "../views.ts";

export const threadOperations = {
  threads: operation({
    summary: "List the threads, latest first.",
    effect: "reads",
    params: {
      all: z.boolean().describe("include abandoned threads and alternatives").optional(),
      owner: z
        .string()
        .describe("only those of this teammate or worktree; empty for this folder's")
        .optional(),
    },
    value: answers<ThreadInfo[]>(),
    cli: { verb: "threads" },
    mcp: true,
  }),
  newThread: operation({
    summary: "Start a new task: the present files and notes, and an empty conversation.",
    effect: "adds",
    params: {
      name: nameParam.describe("its name").optional(),
      agent: agentParam.optional(),
      model: modelParam.describe("its model").optional(),
    },
    value: answers<{ id: string; name: string }>(),
    cli: { verb: "new" },
  }),
  fork: operation({
    summary: "Start a thread that goes on from a capture, conversation included.",
    effect: "rewrites",
    params: {
      from: targetParam.describe("a thread or a capture; by default, now").optional(),
      name: nameParam.describe("its name").optional(),
      agent: agentParam.optional(),
      model: modelParam.describe("another model").optional(),
      instructions: z.string().max(limits.prompt).describe("other instructions for the agent").optional(),
      knowledge: knowledgeParam.optional(),
      mode: modeParam.optional(),
      sandbox: z.enum(["workspace", "scratch"]).describe("scratch leaves the folder where it is").optional(),
      parent: threadParam.describe("the thread to fork, where several share the capture").optional(),
      git: gitParam.optional(),
      chatOnly: chatOnlyParam.optional(),
    },
    value: answers<Forked>(),
    cli: { verb: "fork", arguments: ["from"] },
    mcp: true,
  }),
  rename: operation({
    summary: "Give a thread another name.",
    effect: "adds",
    params: {
      thread: threadParam,
      name: nameParam.describe("its new name, for scripts").optional(),
      title: nameParam.describe("its new title, for people").optional(),
    },
    value: answers<ThreadInfo>(),
    cli: { verb: "rename", arguments: ["thread", "name"] },
  }),
  drop: operation({
    summary: "Abandon a thread. It is hidden and kept whole.",
    effect: "adds",
    params: { thread: threadParam, reason: labelParam.describe("why, for the record").optional() },
    value: answers<ThreadInfo>(),
    cli: { verb: "drop", arguments: ["thread"] },
  }),
  reopen: operation({
    summary: "Make an abandoned thread active again.",
    effect: "adds",
    params: { thread: threadParam },
    value: answers<ThreadInfo>(),
    cli: { verb: "reopen", arguments: ["thread"] },
  }),
  ship: operation({
    summary: "Make a fork the line to go on with: bring the folder to it, and abandon its parent.",
    effect: "rewrites",
    params: {
      thread: threadParam,
      dropSiblings: z.boolean().describe("also drop the other attempts from the same point").optional(),
      keepEdits: z.boolean().describe("bring along the edits that you made since the fork").optional(),
      notes: z
        .record(z.string(), z.enum(["fork", "parent", "both"]))
        .describe('for each note that both sides changed, by its id: "fork", "parent" or "both"')
        .optional(),
      git: gitParam.optional(),
    },
    value: answers<Shipped>(),
    cli: { verb: "ship", arguments: ["thread"] },
  }),
  previewShip: operation({
    summary: "Say what shipping a thread would abandon, and which notes need a choice.",
    effect: "reads",
    params: { thread: threadParam },
    value: answers<ShipPreview>(),
  }),
};

/** A fork that the folder did not go to has no changes, and `thread` is where the folder stayed. */
export interface Forked extends Arrival {
  id: string;
  name: string;
  /** The capture that it goes on from. */
  base: string;
}

export interface Shipped extends Arrival {
  /** The names of the thread, and of those that were abandoned for it. */
  shipped: string;
  abandoned: string[];
  /** Without `keepEdits`: the paths whose edits by the person stay on the thread that was left. */
  leftBehind?: string[];
}

export interface ShipPreview {
  parent: ThreadInfo | null;
  /** What was done on the parent after the fork left it, which the shipped line will not have. */
  laterWork: { captures: CaptureInfo[]; pending: FileChange[] };
  /** The other active attempts from the same point. */
  siblings: ThreadInfo[];
  noteConflicts: NoteConflict[];
}
