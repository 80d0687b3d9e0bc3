import type { noteOperations } from "../../protocol/operations/notes.ts";
import type { Handlers } from "../../workspace/context.ts";
import { codeHistory, fileHistory } from "./code-history.ts";
import { showNote } from "./describe.ts";
import {
  addNote,
  adoptNote,
  attachNote,
  confirmNote,
  editNote,
  previewNote,
  removeNote,
  reopenNote,
  resolveNote,
} from "./edit.ts";
import { fileNotes, notes } from "./list.ts";
import { why } from "./why.ts";

/** Notes on code, and the history of a symbol, a file or a line. */
export const noteHandlers: Handlers<typeof noteOperations> = {
  addNote,
  previewNote,
  notes,
  fileNotes,
  showNote,
  editNote,
  resolveNote,
  reopenNote,
  removeNote,
  attachNote,
  confirmNote,
  adoptNote,
  symbolHistory: codeHistory,
  fileHistory,
  why,
};
