import * as z from "zod";
import { answers, operation } from "../operation.ts";
import { chatOnlyParam, gitParam, latestParam, parentParam, pathParam, targetParam } from "../params.ts";
import type { FileChange, SkippedPath } from "../snapshot.ts";
import type { Arrival } from "../views.ts";
import { hunksParam } from "./review.ts";

const gotoParams = {
  target: targetParam,
  parent: parentParam.optional(),
  git: gitParam.optional(),
  chatOnly: chatOnlyParam.optional(),
};

export const navigationOperations = {
  goto: operation({
    summary: "Bring the folder and the chat to a thread or a capture. Pending edits are captured first.",
    effect: "rewrites",
    params: gotoParams,
    value: answers<Arrival>(),
    cli: { verb: "goto", arguments: ["target"] },
  }),
  previewGoto: operation({
    summary: "Say what a goto would change, save first and leave alone.",
    effect: "reads",
    params: gotoParams,
    value: answers<GotoPreview>(),
    cli: { verb: "preview", arguments: ["target"] },
  }),
  restore: operation({
    summary:
      "Bring back files from this thread's past, or named files from anywhere, as a new capture, and leave the conversation.",
    effect: "rewrites",
    params: {
      from: targetParam.describe(
        "an earlier capture of this thread, or an automatic one; with paths, any capture or thread",
      ),
      paths: z.array(pathParam).describe("only these files or folders").optional(),
      git: gitParam.optional(),
    },
    value: answers<Arrival>(),
    cli: { verb: "restore", arguments: ["from", "paths"] },
  }),
  revert: operation({
    summary:
      "Take back one turn's changes and keep later ones. By default a conflict is reported, and nothing is written.",
    effect: "rewrites",
    params: {
      turn: z.string().min(1).describe("a turn's capture or id, or any other capture"),
      paths: z.array(pathParam).describe("only these files or folders").optional(),
      hunks: hunksParam.describe("only this hunk, as `bisect` lists it").optional(),
      conflicts: z
        .enum(["refuse", "markers"])
        .describe("where later edits are in the way: refuse, or write conflict markers")
        .optional(),
    },
    value: answers<Arrival>(),
    cli: { verb: "revert", arguments: ["turn", "paths"], flags: { hunks: "--hunk" } },
  }),
  undo: operation({
    summary:
      "Reverse the last goto, fork, new thread, restore, revert, reject, drop, reopen, ship or note operation.",
    effect: "rewrites",
    params: { git: gitParam.optional() },
    value: answers<Reversed>(),
    cli: { verb: "undo" },
  }),
  redo: operation({
    summary: "Reverse the last undo.",
    effect: "rewrites",
    params: { git: gitParam.optional() },
    value: answers<Reversed>(),
    cli: { verb: "redo" },
  }),
  operationLog: operation({
    summary: "List what was done, latest first.",
    effect: "reads",
    params: { limit: latestParam.optional() },
    value: answers<OperationEntry[]>(),
    cli: { verb: "log" },
  }),
};

export interface GotoPreview {
  /** The name of the thread that would be current. */
  thread: string;
  capture: string;
  visiting: boolean;
  /** Pending edits, which would be captured first. */
  pending: FileChange[];
  changes: FileChange[];
  /** How many of the deleted files would not just turn up under another path. */
  removed: number;
  kept: SkippedPath[];
}

export interface Reversed extends Arrival {
  /** What was undone or redone: `go to main`. */
  summary: string;
}

export interface OperationEntry {
  id: string;
  time: number;
  name: string;
  summary: string;
  /** For an undo or a redo, the entry that it reversed. */
  reverses?: string;
}
