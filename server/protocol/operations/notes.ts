import * as z from "zod";
import { limits } from "../limits.ts";
import type { CodeHistory, LineOrigin, NoteDetails, NoteInfo, Spot } from "../notes.ts";
import { answers, operation } from "../operation.ts";
import { patchParam, pathParam, targetParam } from "../params.ts";

const noteParam = z.string().min(1).describe("a note's id, or a unique prefix of it");
const lineParam = z
  .number({
    error: ({ input }) =>
      input === undefined ? "It is missing; on the command line, write PATH:LINE" : undefined,
  })
  .int()
  .positive()
  .describe("a line, counted from 1; on the command line, PATH:LINE");
const columnParam = z.number().int().positive().describe("a column, where symbols share the line");
const kindParam = z.enum(["constraint", "rationale", "todo"]).describe("what kind of note it is");

const textParam = z
  .string()
  .max(limits.note)
  .regex(/\S/, "A note needs some text")
  .describe("the note, in Markdown");

const unsavedParam = z
  .string()
  .max(limits.fileBytes)
  .describe("the file's text in an editor; by default, what is on disk");

const spotParams = { path: pathParam, line: lineParam.optional(), column: columnParam.optional() };
const targetParams = {
  ...spotParams,
  endLine: lineParam.describe("the last line of a selection; on the command line, PATH:LINE-END").optional(),
};

export const noteOperations = {
  addNote: operation({
    summary:
      "Attach a note to the symbol on a line, to some lines, or to a file. It follows that code from then on.",
    effect: "adds",
    params: { ...targetParams, text: textParam, kind: kindParam.default("rationale") },
    value: answers<NoteInfo>(),
    cli: { verb: "note add", arguments: ["path", "text"], adapt: splitPosition },
    mcp: true,
  }),
  previewNote: operation({
    summary: "Say what a note at this place would go on.",
    effect: "reads",
    params: { ...targetParams, unsaved: unsavedParam.optional() },
    value: answers<Spot>(),
  }),
  notes: operation({
    summary: "List the notes of the folder or of a thread, with where each one is now.",
    effect: "reads",
    params: {
      thread: targetParam.describe("a thread or a capture; by default, the folder as it is").optional(),
      path: pathParam.describe("only those in this file or folder").optional(),
      resolved: z.boolean().describe("include resolved notes").optional(),
      removed: z.boolean().describe("include removed notes").optional(),
      others: z.boolean().describe("include notes that only other threads have, labelled").optional(),
    },
    value: answers<NoteInfo[]>(),
    cli: { verb: "notes", arguments: ["thread"] },
    mcp: true,
  }),
  fileNotes: operation({
    summary: "List one file's open notes, anchored against its present text, saved or not.",
    effect: "reads",
    params: { path: pathParam, unsaved: unsavedParam.optional() },
    value: answers<NoteInfo[]>(),
  }),
  showNote: operation({
    summary: "Show a note's revisions, and where it sits on each thread.",
    effect: "reads",
    params: { note: noteParam },
    value: answers<NoteDetails>(),
    cli: { verb: "note show", arguments: ["note"] },
  }),
  editNote: operation({
    summary: "Change a note's text or kind, on this thread.",
    effect: "adds",
    params: { note: noteParam, text: textParam.optional(), kind: kindParam.optional() },
    value: answers<NoteInfo>(),
    cli: { verb: "note edit", arguments: ["note", "text"] },
  }),
  resolveNote: operation({
    summary: "Mark a note as dealt with, on this thread.",
    effect: "adds",
    params: { note: noteParam },
    value: answers<NoteInfo>(),
    cli: { verb: "note resolve", arguments: ["note"] },
  }),
  reopenNote: operation({
    summary: "Open a resolved or removed note again.",
    effect: "adds",
    params: { note: noteParam },
    value: answers<NoteInfo>(),
    cli: { verb: "note reopen", arguments: ["note"] },
  }),
  removeNote: operation({
    summary: "Take a note off this thread. Earlier captures keep it.",
    effect: "adds",
    params: { note: noteParam },
    value: answers<NoteInfo>(),
    cli: { verb: "note remove", arguments: ["note"] },
  }),
  attachNote: operation({
    summary: "Attach a note to another symbol or file, on this thread.",
    effect: "adds",
    params: { note: noteParam, ...targetParams },
    value: answers<NoteInfo>(),
    cli: { verb: "note attach", arguments: ["note", "path"], adapt: splitPosition },
  }),
  confirmNote: operation({
    summary: "Say that a note flagged for review still holds.",
    effect: "adds",
    params: { note: noteParam },
    value: answers<NoteInfo>(),
    cli: { verb: "note confirm", arguments: ["note"] },
  }),
  adoptNote: operation({
    summary: "Take a note from another thread onto this one.",
    effect: "adds",
    params: {
      note: noteParam,
      from: targetParam.describe("whose version to take; by default, the latest").optional(),
    },
    value: answers<NoteInfo>(),
    cli: { verb: "note adopt", arguments: ["note"] },
  }),
  symbolHistory: operation({
    summary: "List every capture, on any thread, that changed the symbol on a line.",
    effect: "reads",
    params: {
      ...spotParams,
      line: lineParam,
      unsaved: unsavedParam.optional(),
      patch: patchParam.optional(),
    },
    value: answers<CodeHistory>(),
    cli: {
      verb: "symbol-history",
      arguments: ["path"],
      flags: { line: null, unsaved: null, patch: "-p, --patch" },
      adapt: (typed) => splitPosition(typed, ["column"]),
    },
    mcp: true,
  }),
  fileHistory: operation({
    summary: "List every capture, on any thread, that changed a file, through its renames.",
    effect: "reads",
    params: { path: pathParam, patch: patchParam.optional() },
    value: answers<CodeHistory>(),
    cli: { verb: "file-history", arguments: ["path"], flags: { patch: "-p, --patch" } },
  }),
  why: operation({
    summary: "Say why a line is here: the capture that wrote it, with its author and prompt.",
    effect: "reads",
    params: { path: pathParam, line: lineParam, unsaved: unsavedParam.optional() },
    value: answers<LineOrigin>(),
    cli: {
      verb: "why",
      arguments: ["path"],
      flags: { line: null, unsaved: null },
      adapt: (typed) => splitPosition(typed, []),
    },
    mcp: true,
  }),
};

/** Reads `PATH:LINE`, `PATH:LINE:COLUMN` and `PATH:LINE-END`. With `--line`, the path is taken as it is. */
function splitPosition(
  typed: Record<string, unknown>,
  takes = ["column", "endLine"],
): Record<string, unknown> {
  if (typeof typed.path !== "string" || typed.line !== undefined) return typed;
  const [, path, line, column, end] = /^(.+?):(-?\d+)(?::(\d+)|-(\d+))?$/s.exec(typed.path) ?? [];
  if (path === undefined) return typed;
  return {
    ...typed,
    path,
    line: Number(line),
    ...(column && takes.includes("column") && { column: Number(column) }),
    ...(end && takes.includes("endLine") && { endLine: Number(end) }),
  };
}
