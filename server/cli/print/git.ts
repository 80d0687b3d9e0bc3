import type { gitOperations } from "../../protocol/operations/git.ts";
import type { Printers } from "./printer.ts";

export const gitPrinters: Printers<typeof gitOperations> = {};
