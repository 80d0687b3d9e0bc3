/** The order and the groups of a folder's threads in the tree. */
import { DAY_MS } from "../../server/protocol/phrases.ts";
import type { ThreadInfo } from "../../server/protocol/views.ts";
import { isListed } from "./rows.ts";

/** A thread, or the ways that were tried together. */
export type Entry = [ThreadInfo, ...ThreadInfo[]];

/** `threads` come latest first. What is finished or long untouched is `earlier`. */
export function arrange(
  threads: ThreadInfo[],
  showsAbandoned: boolean,
  idleDays: number,
): Record<"recent" | "earlier", Entry[]> {
  const shown = threads.filter(
    (thread) => isListed(thread) || (thread.status === "abandoned" && showsAbandoned),
  );
  const since = Date.now() - idleDays * DAY_MS;
  const isOver = ({ current, running, updated, status, author, title }: ThreadInfo): boolean =>
    !current &&
    !running &&
    (updated < since || status === "shipped" || (author.type === "git" && title === undefined));
  const byId = new Map(threads.map((thread) => [thread.id, thread]));
  return {
    recent: entriesOf(
      shown.filter((thread) => !isOver(thread)),
      byId,
    ),
    earlier: entriesOf(shown.filter(isOver), byId),
  };
}

/** Each fork follows the nearest of its ancestors that is there, and each family stands where its latest member would. */
function entriesOf(threads: ThreadInfo[], all: Map<string, ThreadInfo>): Entry[] {
  const listed = new Set(threads);
  const forks = new Map<ThreadInfo | undefined, Set<ThreadInfo>>();
  for (const latest of threads) {
    for (let thread: ThreadInfo | undefined = latest; thread; ) {
      let above: ThreadInfo | undefined = thread;
      do above = all.get(above.parent ?? "");
      while (above && !listed.has(above));
      if (forks.get(above)?.has(thread)) break;
      forks.set(above, (forks.get(above) ?? new Set()).add(thread));
      thread = above;
    }
  }
  const entries = new Map<string, Entry>();
  const pending = [...(forks.get(undefined) ?? [])].reverse();
  for (let thread; (thread = pending.pop()); pending.push(...[...(forks.get(thread) ?? [])].reverse())) {
    const key = thread.settings.attempt ?? thread.id;
    const ways = entries.get(key);
    if (ways) ways.push(thread);
    else entries.set(key, [thread]);
  }
  return Array.from(entries.values(), (ways) =>
    ways.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })),
  );
}
