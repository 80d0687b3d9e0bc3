import type { turnOperations } from "../../protocol/operations/turns.ts";
import type { Handlers } from "../workspace/context.ts";

export const turnHandlers: Handlers<typeof turnOperations> = {};
