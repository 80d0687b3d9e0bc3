import type { sandboxOperations } from "../../protocol/operations/sandboxes.ts";
import type { Handlers } from "../workspace/context.ts";
import { attempts, stopAttempt } from "./attempts.ts";
import { check } from "./check.ts";
import { sandboxes } from "./overview.ts";
import { stubs } from "./stubs.ts";

export const sandboxHandlers: Handlers<typeof sandboxOperations> = {
  attempts,
  stopAttempt,
  check,
  stubs,
  sandboxes,
};
