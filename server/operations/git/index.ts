import type { gitOperations } from "../../protocol/operations/git.ts";
import type { Handlers } from "../workspace/context.ts";

export const gitHandlers: Handlers<typeof gitOperations> = {};
