import type { History } from "../../history/history.ts";
import type { Thread } from "../../history/thread.ts";
import type { EventRecord } from "../../protocol/records.ts";
import type { Alternatives } from "../../protocol/turn-view.ts";

/** The versions of turns, as seen from one thread. All versions of a turn name the first as their original. */
export class Versions {
  readonly #byOriginal = new Map<string, Thread[]>();

  constructor(
    private readonly history: History,
    private readonly seenFrom: Thread,
  ) {
    for (const thread of history.threads()) {
      if (thread.alternativeOf === undefined) continue;
      this.#byOriginal.set(thread.alternativeOf, [
        ...(this.#byOriginal.get(thread.alternativeOf) ?? []),
        thread,
      ]);
    }
  }

  /** Of the turn that begins with `first`. */
  of(first: EventRecord): Alternatives | undefined {
    const home = this.history.thread(first.thread);
    return home && this.#list(originalOf(this.history, first), home);
  }

  /** Of the turn that the thread was rewound to before, while it has none in its place. */
  rewound(): Alternatives | undefined {
    const { alternativeOf, turns } = this.seenFrom;
    return alternativeOf !== undefined && turns === 0 ? this.#list(alternativeOf, this.seenFrom) : undefined;
  }

  #list(original: string, shown: Thread): Alternatives | undefined {
    const others = this.#byOriginal.get(original);
    const first = others && this.history.thread(firstEventOf(this.history, original)?.thread);
    if (!others || !first) return undefined;
    const worthShowing = (thread: Thread): boolean =>
      thread === shown || (thread.turns > 0 && thread.status !== "abandoned");
    const threads = [first, ...others.filter(worthShowing)];
    if (threads.length < 2) return undefined;
    return {
      threads: threads.map((thread) => (thread === shown ? this.seenFrom : thread).id),
      index: threads.indexOf(shown),
    };
  }
}

/** The id of the first version of the turn that begins with `first`. */
export function originalOf(history: History, first: EventRecord): string {
  const home = history.thread(first.thread);
  let earlier = history.event(first.parent);
  while (earlier?.type === "capture" && earlier.thread === first.thread)
    earlier = history.event(earlier.parent);
  const opensThread = earlier?.thread !== first.thread;
  return (opensThread ? home?.alternativeOf : undefined) ?? first.turn ?? "";
}

export function firstEventOf(history: History, turn: string): EventRecord | undefined {
  for (const event of history.events()) if (event.turn === turn) return event;
  return undefined;
}
