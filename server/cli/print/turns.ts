import type { turnOperations } from "../../protocol/operations/turns.ts";
import type { Printers } from "./printer.ts";

export const turnPrinters: Printers<typeof turnOperations> = {};
