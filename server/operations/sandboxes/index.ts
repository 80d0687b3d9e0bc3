import type { sandboxOperations } from "../../protocol/operations/sandboxes.ts";
import type { Handlers } from "../../workspace/context.ts";
import { stubs } from "../turns/stubs.ts";
import { bisect } from "./bisect.ts";
import { check } from "./check.ts";
import { compare } from "./compare.ts";
import { attempts, sandboxes, stopAttempt, tryWays } from "./try-ways.ts";

/** Work beside the folder: trying several ways, checking them and comparing them. */
export const sandboxHandlers: Handlers<typeof sandboxOperations> = {
  tryWays,
  attempts,
  stopAttempt,
  compare,
  check,
  bisect,
  stubs,
  sandboxes,
};
