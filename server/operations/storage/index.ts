import type { storageOperations } from "../../protocol/operations/storage.ts";
import type { Handlers } from "../workspace/context.ts";

export const storageHandlers: Handlers<typeof storageOperations> = {};
