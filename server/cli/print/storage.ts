import type { storageOperations } from "../../protocol/operations/storage.ts";
import type { Printers } from "./printer.ts";

export const storagePrinters: Printers<typeof storageOperations> = {};
