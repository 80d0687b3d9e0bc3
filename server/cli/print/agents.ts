import type { agentOperations } from "../../protocol/operations/agents.ts";
import type { Printers } from "./printer.ts";

export const agentPrinters: Printers<typeof agentOperations> = {};
