import type { storageOperations } from "../../protocol/operations/storage.ts";
import type { Handlers } from "../../workspace/context.ts";
import { purge } from "./purge.ts";
import { repair } from "./repair.ts";
import { storage } from "./storage.ts";
import { verify } from "./verify.ts";

/** Looking after the store: its size, its damage, and erasing from it. */
export const storageHandlers: Handlers<typeof storageOperations> = { storage, verify, repair, purge };
