import type { threadOperations } from "../../protocol/operations/threads.ts";
import type { Handlers } from "../workspace/context.ts";
import { drop, reopen } from "./drop.ts";
import { fork } from "./fork.ts";
import { newThread } from "./new-thread.ts";
import { rename } from "./rename.ts";
import { threads } from "./threads.ts";

export const threadHandlers: Handlers<typeof threadOperations> = {
  threads,
  newThread,
  fork,
  rename,
  drop,
  reopen,
};
