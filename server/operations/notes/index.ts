import type { noteOperations } from "../../protocol/operations/notes.ts";
import type { Handlers } from "../workspace/context.ts";

export const noteHandlers: Handlers<typeof noteOperations> = {};
