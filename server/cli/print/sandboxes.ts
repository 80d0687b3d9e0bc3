import type { sandboxOperations } from "../../protocol/operations/sandboxes.ts";
import type { Printers } from "./printer.ts";

export const sandboxPrinters: Printers<typeof sandboxOperations> = {};
