import type { sandboxOperations } from "../../protocol/operations/sandboxes.ts";
import type { Handlers } from "../workspace/context.ts";

export const sandboxHandlers: Handlers<typeof sandboxOperations> = {};
