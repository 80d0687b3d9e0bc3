import type { knowledgeOperations } from "../../protocol/operations/knowledge.ts";
import type { Printers } from "./printer.ts";

export const knowledgePrinters: Printers<typeof knowledgeOperations> = {};
