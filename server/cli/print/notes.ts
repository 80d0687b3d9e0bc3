import type { noteOperations } from "../../protocol/operations/notes.ts";
import type { Printers } from "./printer.ts";

export const notePrinters: Printers<typeof noteOperations> = {};
