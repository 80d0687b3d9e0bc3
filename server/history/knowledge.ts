import type { History } from "./history.ts";
import type { Thread } from "./thread.ts";

/** The knowledge revision in force on a thread: a fork keeps that of its fork point, unless it asked for today's. */
export function knowledgeOf(history: History, thread: Thread): string | undefined {
  const pinned = thread.parent !== null && thread.settings.knowledge !== "current";
  return pinned ? history.capture(thread.base)?.knowledge : history.knowledge.at(-1)?.id;
}
