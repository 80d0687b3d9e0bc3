import type { threadOperations } from "../../protocol/operations/threads.ts";
import type { Handlers } from "../../workspace/context.ts";
import { drop, reopen } from "./drop.ts";
import { fork } from "./fork.ts";
import { newThread } from "./new-thread.ts";
import { previewShip, ship } from "./ship.ts";
import { rename, threads } from "./threads.ts";

/** Making, naming, dropping and shipping threads. */
export const threadHandlers: Handlers<typeof threadOperations> = {
  threads,
  newThread,
  fork,
  rename,
  drop,
  reopen,
  ship,
  previewShip,
};
